package text

import (
	"context"
	"errors"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/fileio/input"
)

// Findings are all that some files say about types. They survive JSON, so machines can pool theirs.
type Findings struct {
	Files []string      `json:"files"` // which the places in Shape count
	Shape *schema.Shape `json:"shape"`
}

// Survey describes every value of the sources. It draws no conclusion, since other files may overturn any.
func Survey(ctx context.Context, sources []*input.Source, opts Options, env Env) (Findings, error) {
	t, err := newTable(sources, opts, env)
	if err != nil {
		return Findings{}, err
	}
	s := t.sizesFor(mostBlock)
	if t.rejectsByPlan() {
		if err := t.findGiven(ctx, s); err != nil {
			return Findings{}, err
		}
	}
	r := t.start(ctx, t.newPass(block.Describe, s), s)
	defer r.stop()
	for {
		result, err := r.next()
		if errors.Is(err, errEnd) {
			return t.Findings(), nil
		}
		if err != nil {
			return Findings{}, err
		}
		if _, err := t.learn(&result); err != nil {
			return Findings{}, err
		}
	}
}

// Findings returns what the table knows. After Settle that gives its plan, but is not enough for Append.
func (t *Table) Findings() Findings { return Findings{Files: t.fileNames(), Shape: t.shape} }

// Append adds the findings of the files that come next, and takes them over.
func (f *Findings) Append(next Findings) error {
	if f.Shape == nil {
		f.Shape = &schema.Shape{Root: true}
	}
	if next.Shape == nil {
		return nil
	}
	if !next.Shape.ShiftFiles(len(f.Files), len(next.Files)) {
		return errors.New("the findings are damaged")
	}
	f.Files = append(f.Files, next.Files...)
	f.Shape.Merge(next.Shape)
	return nil
}

// OpenWith is Open for sources that are among those of found, which gives the final types. With tell set, it gives
// the notices about those types.
func OpenWith(
	ctx context.Context, found Findings, tell bool, sources []*input.Source, opts Options, env Env,
) (*Table, error) {
	t, err := newTable(sources, opts, env)
	if err != nil {
		return nil, err
	}
	if err := t.measureRows(ctx); err != nil {
		return nil, err
	}
	t.shape = found.Shape
	t.settled = true
	t.borrowed = true
	if err := t.replan(); err != nil || t.planErr != nil {
		return nil, errors.Join(err, t.planErr)
	}
	if len(t.plan.Fields) == 0 {
		return nil, t.locate(0, block.ErrEmpty)
	}
	if tell {
		t.tellTypes(found.Files)
	}
	return t, nil
}

// measureRows parses the first rows to learn their size, on which the sizes of a run depend.
func (t *Table) measureRows(ctx context.Context) error {
	s := t.sizesForFirstRows()
	r := t.start(ctx, t.newPass(block.Describe, s), s)
	defer r.stop()
	first, err := r.next()
	t.bytes = first.bytes
	t.rows = first.Rows
	if errors.Is(err, errEnd) {
		return nil
	}
	return err
}
