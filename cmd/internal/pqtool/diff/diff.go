// Package diff compares the rows of two inputs.
//
//	A ─┐                  ┌─ by position ─────────────────────┐
//	   ├─ match the types ┤                                   ├─ pairs of rows ─▶ compare cells ─▶ Report
//	B ─┘                  └─ by key: sort each side and merge ┘
//
// What is equal is defined in one way. A match of two types gives each side an encoder, and two values are equal if
// their encodings are. Rows are sorted by the encodings of their keys too. Arrays that hold the same bytes are equal
// without being encoded.
package diff

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chevron/chevron/convert"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// The two sides, as indices of the arrays that hold something for each.
const (
	sideA = iota
	sideB
)

func opposite(side int) int { return sideB - side }

// Options say what to compare.
type Options struct {
	// Read says how the inputs are read. optionsOf has the rule for which of them each field applies to.
	Read convert.Options
	// Key has the paths of the columns that pair the rows. Without any, rows are paired by position.
	Key []string
	// Show is the most cells, and the most unpaired rows of each side, that the Report lists.
	Show int
}

// Compare reads both inputs to their ends.
func Compare(ctx context.Context, names [2]string, opts Options) (*Report, error) {
	res := resources.New(ctx, resources.Options{
		Threads: opts.Read.Threads, Memory: opts.Read.Memory, TempDir: opts.Read.TempDir,
		Allocator: opts.Read.Allocator, Notice: opts.Read.Notice,
	})
	var inputs [2]*source
	for side, name := range names {
		in, err := locate(ctx, name, opts.Read, res)
		if err != nil {
			return nil, err
		}
		defer in.close()
		inputs[side] = in
	}
	if inputs[sideA].isText && inputs[sideB].isText && opts.Read.Text.Rejects != "" {
		return nil, fmt.Errorf("both inputs are text, and %w can keep the bad records of only one", setting.Rejects)
	}
	for side, in := range inputs {
		in.options = optionsOf(side, inputs, opts.Read)
		in.options.Memory = resources.DiffSource(res.Memory, len(opts.Key) > 0)
	}
	if err := openBoth(ctx, inputs, opts.Read.Reshape); err != nil {
		return nil, err
	}
	if err := tagVariants(ctx, inputs); err != nil {
		return nil, err
	}
	report, err := compareInputs(ctx, inputs, opts, res, true)
	if !errors.Is(err, errRetyped) {
		return report, err
	}
	for _, in := range inputs {
		if err := in.open(ctx, nil); err != nil {
			return nil, err
		}
	}
	return compareInputs(ctx, inputs, opts, res, false)
}

// errRetyped says that text did not fit the types that it was given to suit the other side.
var errRetyped = errors.New("the text does not fit the other input's types")

// compareInputs makes one attempt on open inputs. exact allows text to be given types that not every value may fit.
func compareInputs(
	ctx context.Context, inputs [2]*source, opts Options, res resources.Resources, exact bool,
) (*Report, error) {
	retyped := false
	for side, in := range inputs {
		types := in.typesToSuit(side, newMatcher(inputs).matchRows(), exact)
		if len(types) == 0 {
			continue
		}
		retyped = true
		err := in.open(ctx, types)
		if _, isMisfit := errors.AsType[*convert.TextError](err); isMisfit && exact {
			return nil, errRetyped
		}
		if err != nil {
			// To go on with the inferred types could hide a difference.
			paths := strings.Join(slices.Sorted(maps.Keys(types)), ", ")
			return nil, fmt.Errorf("%s cannot be read to suit the other input; use %w for %s: %w",
				in.label, setting.Type, paths, err)
		}
	}

	c := newComparison(inputs, newMatcher(inputs), opts.Show, res)
	var err error
	if len(opts.Key) > 0 {
		err = c.byKey(ctx, opts.Key)
	} else {
		err = c.byPosition()
	}
	if _, isMisfit := errors.AsType[*convert.TextError](err); isMisfit && retyped && exact {
		return nil, errRetyped
	}
	if err != nil {
		return nil, err
	}
	return c.finish(), nil
}
