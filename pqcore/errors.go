package pqcore

import (
	"fmt"
	"strings"

	"github.com/chevron/chevron/internal/fault"
)

// The kinds of error, for errors.Is. All of Chevron's packages use them.
var (
	ErrCorrupt     = fault.ErrCorrupt     // the input breaks its format's rules
	ErrUnsupported = fault.ErrUnsupported // the input is valid, but uses something that Chevron does not have
	ErrLimit       = fault.ErrLimit       // the input is past one of the Limits
)

// The errors of encrypted files, for errors.Is.
var (
	ErrNoKey    = fault.ErrNoKey    // a key or an AAD prefix is needed, and was not given
	ErrWrongKey = fault.ErrWrongKey // a key or an AAD prefix is not the one that the file was written with
	ErrTampered = fault.ErrTampered // the key is right, and the bytes are not as written; it matches ErrCorrupt too
)

// An Error says where in a Parquet file something went wrong.
type Error struct {
	File     string // empty if it has no name
	RowGroup int    // from 0, or -1
	Column   string // the leaf's path, or empty
	Offset   int64  // of the page or footer in the file, or -1
	Err      error
}

// Error returns the file and the place in it, and then the cause.
func (e *Error) Error() string {
	var place []string
	if e.RowGroup >= 0 {
		place = append(place, fmt.Sprintf("row group %d", e.RowGroup))
	}
	if e.Column != "" {
		place = append(place, "column "+e.Column)
	}
	if e.Offset >= 0 {
		place = append(place, fmt.Sprintf("byte %d", e.Offset))
	}
	message := e.Err.Error()
	if len(place) > 0 {
		message = strings.Join(place, ", ") + ": " + message
	}
	if e.File != "" {
		message = e.File + ": " + message
	}
	return message
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
