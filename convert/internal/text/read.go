package text

import (
	"context"
	"encoding/csv"
	"errors"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/convert/internal/text/block"
)

var errChanged = errors.New("the input changed while it was read")

// Read converts the input. Unless the types are settled, the reader may end in ErrRetry; a second Read never does.
func (t *Table) Read(ctx context.Context) (array.RecordReader, error) {
	if t.settled {
		for _, source := range t.sources {
			source.LastPass()
		}
	}
	t.forgetNotes()
	s := t.sizesFor(mostBlock)
	c := &conversion{Table: t, pass: t.newPass(block.Convert, s)}
	if t.rejected = 0; t.env.Rejects != nil {
		c.rejects = csv.NewWriter(t.env.Rejects)
		if err := c.rejects.WriteAll([][]string{{"file", "line", "reason", "record"}}); err != nil {
			return nil, err
		}
	}
	return array.ReaderFromIter(c.pass.Schema, func(yield func(arrow.RecordBatch, error) bool) {
		c.run = t.start(ctx, c.pass, s)
		defer c.run.stop()
		for {
			batch, err := c.next()
			if batch == nil && err == nil || !yield(batch, err) || err != nil {
				return
			}
		}
	}), nil
}

// A conversion is a run that builds batches for as long as its plan holds.
type conversion struct {
	*Table
	run     *run
	pass    *block.Pass
	rejects *csv.Writer
}

// next returns the next batch, or nil at the end.
func (c *conversion) next() (arrow.RecordBatch, error) {
	for {
		part, err := c.run.next()
		if errors.Is(err, errEnd) {
			return nil, c.finish()
		} else if err != nil {
			return nil, err
		}
		if err = c.check(&part); err == nil {
			err = c.reject(&part)
		}
		if err != nil {
			part.release()
			return nil, err
		}
		if part.Batch != nil {
			return part.Batch, nil
		}
	}
}

// check learns from a part. If the plan does not hold, it scans the rest of the input and returns ErrRetry.
func (c *conversion) check(p *part) error {
	if c.settled {
		if c.noteAll(p); p.Misfit {
			return c.locate(p.file, errChanged)
		}
		return nil
	}
	changed, err := c.learn(p)
	if changed && err == nil {
		err = c.replan()
	}
	if err != nil || !p.Misfit && (!changed || c.plan.Same(c.pass.Plan)) {
		return err
	}
	if err := c.finishSurvey(c.run, everything); err != nil {
		return err
	}
	return ErrRetry
}

func (c *conversion) finish() error {
	if c.run.stop(); !c.settled {
		if err := c.conclude(); err != nil {
			return err
		}
		if !c.plan.Same(c.pass.Plan) {
			return ErrRetry
		}
	}
	c.tellAll()
	return nil
}

func (c *conversion) reject(p *part) error {
	if len(p.Bad) == 0 {
		return nil
	}
	rows := make([][]string, len(p.Bad))
	for i, bad := range p.Bad {
		reason := bad.Err.Error()
		if bad.Column != "" {
			reason = "column " + bad.Column + ": " + reason
		}
		rows[i] = []string{asText(c.sources[p.file].Name), strconv.FormatInt(bad.Line, 10), reason, asText(bad.Record)}
	}
	c.rejected += int64(len(rows))
	return c.rejects.WriteAll(rows)
}

// asText keeps a spreadsheet from running a cell as a formula. Dropping one leading apostrophe always undoes it.
func asText(cell string) string {
	if cell != "" && strings.ContainsAny(cell[:1], "=+-@\t\r'") {
		return "'" + cell
	}
	return cell
}
