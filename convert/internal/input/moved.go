// Package input has moved to internal/input.
package input

import "github.com/chevron/chevron/internal/input"

// Source has moved.
type Source = input.Source

// JSON has moved.
const JSON = input.JSON

// These have moved.
var (
	SplitName = input.SplitName
	FromBytes = input.FromBytes
)
