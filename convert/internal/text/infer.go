package text

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

// The guess rests on a few rows that are described in full, and on a share of the input that is scanned for what
// contradicts them. The share costs little, and saves most second passes.
const (
	describedBytes          = leastBlock
	sampleShare             = 128
	leastSample, mostSample = 512 << 10, 16 << 20
	sampleBlock             = 128 << 10
	everything              = math.MaxInt64
)

// inferTypes makes the first plan. It is already final if the input is small or a schema is given.
func (t *Table) inferTypes(ctx context.Context) error {
	first := t.sizesForFirstRows()
	if t.rejectsByPlan() {
		if err := t.findGiven(ctx, first); err != nil {
			return err
		}
	}
	if err := t.survey(ctx, block.Describe, first, 0); err != nil || t.settled {
		return err
	}
	if t.planner.Schema != nil {
		t.settled = true
		return t.planErr
	}
	var size int64
	for _, source := range t.sources {
		size += source.Size()
	}
	limit := min(max(size/sampleShare, leastSample), mostSample)
	if t.bytes < limit && t.env.fixed == nil {
		s := t.sizesForSample(int(limit))
		if s.workers == 0 {
			limit /= 2 // so that the first block is the last
		}
		if err := t.survey(ctx, block.Scan, s, limit); err != nil {
			return err
		}
	}
	if t.planErr != nil && !t.planner.JSON && len(t.sources) == 1 {
		return t.planErr // the header has shown every column
	}
	// Where the nulls far outweigh the text, a scan costs little beside a conversion, and more keys are likely.
	const sparseCellsPerByte = 4
	isSparse := int64(t.plan.Width())*t.rows > sparseCellsPerByte*t.bytes
	if t.planErr != nil || len(t.plan.Fields) == 0 || isSparse {
		return t.Settle(ctx)
	}
	return nil
}

// rejectsByPlan reports whether only a plan shows which records are set aside. In a dump it tells which columns are
// binary, and so which must be UTF-8.
func (t *Table) rejectsByPlan() bool {
	return t.env.Rejects != nil && (len(t.planner.Types) > 0 || t.planner.Expected != nil || t.csv.Dump != nil)
}

// findGiven plans the columns whose types are given, since the records that those reject must not decide the others.
func (t *Table) findGiven(ctx context.Context, s sizes) error {
	r := t.start(ctx, t.newPass(block.Describe, s), s)
	defer r.stop()
	defer t.shape.ForgetScalars()
	for found := false; !found; {
		result, err := r.next()
		if errors.Is(err, errEnd) {
			break
		}
		if err != nil {
			return err
		}
		changed, err := t.learn(&result)
		if err != nil {
			return err
		}
		if changed {
			t.plan, t.planErr = t.planner.Plan(t.shape)
			found = t.planErr == nil
		}
	}
	return nil
}

// Settle scans all input for types, so that Read cannot ask for a retry.
func (t *Table) Settle(ctx context.Context) error {
	if t.settled {
		return nil
	}
	return t.survey(ctx, block.Scan, t.sizesFor(mostBlock), everything)
}

// Overturned settles the types after a Read that was given up, and reports whether they differ from those it had.
func (t *Table) Overturned(ctx context.Context) (bool, error) {
	if err := t.Settle(ctx); err != nil {
		return false, err
	}
	return t.readPlan != nil && !t.plan.Same(t.readPlan), nil
}

// survey learns from the input until it has had a row and more than limit bytes. At the end it settles the plan.
func (t *Table) survey(ctx context.Context, goal block.Goal, s sizes, limit int64) error {
	t.forgetNotes()
	t.shape.ForgetCounts()
	r := t.start(ctx, t.newPass(goal, s), s)
	defer r.stop()
	return t.finishSurvey(r, limit)
}

// finishSurvey is survey for a run that has begun. If the run was converting, it only scans from here on.
func (t *Table) finishSurvey(r *run, limit int64) error {
	// The workers are given a better plan now and then, since they are slow on values that theirs does not foresee.
	pass := r.pass.Load()
	stale := false
	var bytes, rows, replanAt int64
	for bytes <= limit || rows == 0 {
		isReplanDue := pass.Goal == block.Scan && stale && bytes >= replanAt
		if pass.Goal == block.Convert || isReplanDue {
			if err := t.replan(); err != nil {
				return err
			}
			if pass.Goal == block.Convert || !t.plan.Same(pass.Plan) {
				pass = t.newPass(block.Scan, r.sizes)
				r.pass.Store(pass)
			}
			const bytesPerColumn = 512 // of unforeseen values, which take as long as planning it
			stale = false
			replanAt = bytes + int64(t.plan.Width())*bytesPerColumn
		}
		result, err := r.next()
		if errors.Is(err, errEnd) {
			r.stop()
			return t.conclude()
		}
		if err != nil {
			return err
		}
		result.release()
		changed, err := t.learn(&result)
		if err != nil {
			return err
		}
		stale = stale || changed
		bytes += result.bytes
		rows += result.Rows
	}
	t.shape.MarkProse(pass.Goal == block.Describe)
	return t.replan()
}

// conclude settles the plan after a whole pass.
func (t *Table) conclude() error {
	if err := t.replan(); err != nil {
		return err
	}
	switch {
	case len(t.plan.Fields) == 0 && t.emptyFiles == len(t.sources):
		t.forgetNotes()
		if t.footerLines > 0 {
			return fmt.Errorf("%s: %w after %w", t.sources[0].Name, block.ErrEmpty, setting.SkipFooter.To(t.footerLines))
		}
		if t.csv.SkipRows > 0 {
			return fmt.Errorf("%s: %w after %w", t.sources[0].Name, block.ErrEmpty, setting.SkipRows.To(t.csv.SkipRows))
		}
		return fmt.Errorf("%s: %w", t.sources[0].Name, block.ErrEmpty)
	case len(t.plan.Fields) == 0:
		return fault.Input("%s: the input is empty of keys, so there are no columns; %w gives some",
			t.sources[0].Name, setting.Schema)
	case t.planErr != nil:
		return t.planErr
	}
	t.settled = true
	t.tellAll()
	return nil
}

// learn adds what a result shows to the shape, and reports whether that may change the plan.
func (t *Table) learn(result *parseResult) (changed bool, err error) {
	t.bytes += result.bytes
	t.rows += result.Rows
	t.noteAll(result)
	if result.structure != nil {
		header := result.structure.Shape(result.file)
		if t.planner.Naming.Cleans() {
			header.MarkTwins()
		}
		changed = t.shape.Merge(header)
	}
	if result.Unforeseen != nil && t.shape.Merge(result.Unforeseen) {
		changed = true
	}
	if len(t.shape.Fields) > t.limits.Columns {
		return false, t.tooWide()
	}
	return changed, nil
}

// replan makes the plan anew from the shape.
func (t *Table) replan() error {
	t.plan, t.planErr = t.planner.Plan(t.shape)
	if t.plan.Leaves() > t.limits.Columns {
		return t.tooWide()
	}
	return nil
}
