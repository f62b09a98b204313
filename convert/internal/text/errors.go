package text

import (
	"errors"
	"fmt"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/json"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// ErrRetry ends a Read whose schema turned out wrong. The Table then knows the final schema.
var ErrRetry = errors.New("the types guessed from the first rows do not hold")

// Error is trouble at a place in the input.
type Error struct {
	File   string
	Line   int64
	Column string
	Err    error
}

func (e *Error) Error() string {
	if e.Column != "" {
		return fmt.Sprintf("%s: line %d: column %s: %v", e.File, e.Line, e.Column, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// locate gives an error its file, and its line if it is a block.Problem.
func (t *Table) locate(file int, err error) error {
	name := t.sources[file].Name
	problem, ok := err.(*block.Problem) //nolint:errorlint // problems are never wrapped
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	cause := problem.Err
	switch {
	case errors.Is(cause, fault.ErrInput):
	case problem.Column == "": // The record itself is malformed.
		cause = fault.Corrupt("%w", cause)
	default:
		cause = fault.Input("%w", cause)
	}
	if !problem.Final && t.env.Rejects == nil {
		cause = fmt.Errorf("%w; %w sets bad records aside and goes on", cause, setting.Rejects.To("FILE"))
	}
	return &Error{File: name, Line: problem.Line, Column: problem.Column, Err: cause}
}

func (t *Table) tooLong() error {
	hint := errors.New("is a quote left open?")
	if t.planner.JSON {
		hint = fmt.Errorf("%w reads an array inside a document as it comes", setting.Records)
	}
	if structure, isJSON := t.firstStructure.(*json.Structure); isJSON && structure.Collection != nil {
		hint = structure.Collection
	}
	return fault.Limit("the record is over the limit of %d bytes, %w; %w",
		t.limits.RowSize, fault.Raising(t.limits.RowSize, block.MaxRowSize, setting.MaxRowSize), hint)
}

func (t *Table) tooWide() error {
	err := t.limits.TooWide()
	if t.planner.JSON {
		err = fmt.Errorf("%w; %w", err, schema.AdviseOnWidth(t.shape))
	}
	return t.locate(0, err)
}
