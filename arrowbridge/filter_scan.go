package arrowbridge

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/chevron/chevron/arrowbridge/internal/rowrange"
	"github.com/chevron/chevron/arrowbridge/internal/scan"
	"github.com/chevron/chevron/internal/bitmap"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore"
)

// A filterScan finds the rows that pass a filter, with a scan of its own over the filter's columns. The Reader's scan
// then fetches only those pages of the other columns that hold a match.
//
//	chosen rows ──▶ prune by metadata ──▶ decode and evaluate ──▶ matching rows
type filterScan struct {
	*source
	predicate *predicate.Bound
	tested    []testedField // one for each of the predicate's columns, and then one for each of its leaves
	columns   []*arrayNode  // what is decoded: those of the predicate's columns that the file has
	caster    conform.Caster
	// carriedFrom has, for each output column, the index in columns of the same leaf, or -1. Such a column is
	// decoded once, and its matching rows are carried to the Reader's scan.
	carriedFrom []int

	chosen *chosenRows // the rows to filter
	sieve  *sieve      // nil until the first row group is asked for
	own    decoding    // that of scan
	scan   *scan.Scan
}

// A testedField is a field that a filter tests, as the file has it.
type testedField struct {
	node *arrayNode     // nil if the file lacks it
	cast arrow.DataType // the type that the filter expects, or nil if node has it
}

// newFilterScan takes the columns that bound refers to, and those that the Reader decodes.
func newFilterScan(
	s *source, bound *predicate.Bound, names namespace, outputs []*arrayNode, chosen *chosenRows,
) *filterScan {
	f := &filterScan{
		source:      s,
		predicate:   bound,
		caster:      conform.Caster{Allocator: s.maker.mem, Match: names.match},
		carriedFrom: slices.Repeat([]int{-1}, len(outputs)),
		chosen:      chosen,
	}
	for _, column := range bound.Columns() {
		field := names.locate(column)
		if node := field.node; node != nil {
			if output := slices.Index(outputs, node); output >= 0 && node.isLeaf() {
				f.carriedFrom[output] = len(f.columns)
			}
			if column.Uses != nil && variants.IsStorage(node.field.Type) {
				node = node.narrow(arrow.Field{Name: node.field.Name, Type: variants.Narrow(node.field.Type, column.Uses)})
			}
			field.node = standingAlone(node, column.Whole)
			f.columns = append(f.columns, field.node)
		}
		f.tested = append(f.tested, field)
	}
	for _, leaf := range bound.Leaves() {
		f.tested = append(f.tested, names.locate(leaf))
	}
	f.own = s.decoding
	if !slices.ContainsFunc(f.columns, sharesBuffersWhenCarried) {
		f.own = s.intoScratch()
	}
	f.scan = scan.New(scan.Config{Source: f.own.input, Select: f.nextPruned, Open: f.openRowGroup, Finish: f.evaluate})
	return f
}

// sharesBuffersWhenCarried reports whether rows that are taken from a column point into its buffers.
func sharesBuffersWhenCarried(column *arrayNode) bool { return isEncoded(column.field.Type) }

// standingAlone returns a field as a nullable column, which has the nulls of the structs above it too. Unless it is
// wanted whole, it has no more than tells those nulls.
func standingAlone(node *arrayNode, whole bool) *arrayNode {
	alone := node.withFirstLeafOnly()
	if whole {
		alone.children = node.children
		alone.field.Type = node.field.Type
	}
	alone.field.Nullable = true
	return alone
}

// nextMatches is the selector of the Reader's scan.
func (f *filterScan) nextMatches(ctx context.Context) (*scan.Selection, error) {
	matches, err := f.scan.Next(ctx)
	if matches == nil {
		return nil, err
	}
	return matches.(*scan.Selection), nil
}

// nextPruned is the selector of the filter's own scan.
func (f *filterScan) nextPruned(context.Context) (*scan.Selection, error) {
	if f.sieve == nil {
		f.sieve = newSieve(f)
	}
	var skipped Skipped
	rows := f.chosen.advance()
	for rows > 0 && !f.sieve.mayMatch(f.chosen.index) {
		skipped.add(Skipped{RowGroups: 1, Rows: rows})
		rows = f.chosen.advance()
	}
	f.countSkipped(&f.stats.Statistics, skipped)
	if rows == 0 {
		return nil, nil
	}
	selected := f.chosen.selection()
	return selected, f.prune(selected)
}

func (f *filterScan) openRowGroup(selected *scan.Selection) (scan.RowGroup, error) {
	return f.own.describeRowGroup(selected.RowGroup, f.columns, f.evaluatedType)
}

// evaluatedType keeps a chunk of strings as indices, so that the filter looks at each distinct one once.
func (f *filterScan) evaluatedType(leaf *arrayNode, chunk *pqcore.Chunk) arrow.DataType {
	t := leaf.field.Type
	if _, isBytes := t.(arrow.BinaryDataType); isBytes && chunk.DictionaryOnly() && slices.Contains(f.columns, leaf) {
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: t}
	}
	return t
}

// evaluate returns the selection of a batch's matching rows, or nil if it has none.
func (f *filterScan) evaluate(batch scan.Batch) (scan.Output, error) {
	selected := make([]byte, bitmap.Size(batch.Rows))
	for start, run := range batch.SelectedRuns() {
		bitutil.SetBitsTo(selected, int64(start), run.Rows(), true)
	}
	inputs, err := f.inputsOf(batch)
	defer releaseAll(inputs)
	if err != nil {
		return nil, f.locate(err, batch)
	}
	in := predicate.Context{Allocator: f.maker.mem, Only: selected}
	mask, err := f.predicate.EvaluateIn(in, batch.Rows, inputs)
	if err != nil {
		return nil, f.locate(err, batch)
	}
	matches := &scan.Selection{RowGroup: batch.RowGroup(), Carried: make([]arrow.ArrayData, len(f.carriedFrom))}
	buffer, indices := arrays.NewBuffer[int32](f.input.Scratch, batch.Rows)
	defer buffer.Release()
	indices = indices[:0]
	var evaluated int64
	for start, run := range batch.SelectedRuns() {
		end := start + int(run.Rows())
		origin := run.From - int64(start)
		for from, to := bitmap.NextRun(mask, start, end); from < to; from, to = bitmap.NextRun(mask, to, end) {
			matching := rowrange.Range{From: origin + int64(from), To: origin + int64(to)}
			matches.Ranges = rowrange.Append(matches.Ranges, matching)
			for i := from; i < to; i++ {
				indices = append(indices, int32(i))
			}
		}
		evaluated += run.Rows()
	}
	f.countSkipped(&f.stats.Evaluation, Skipped{Rows: evaluated - int64(len(indices))})
	if len(indices) == 0 {
		return nil, nil
	}
	if err := f.carry(matches, batch.Columns, indices); err != nil {
		matches.Release()
		return nil, err
	}
	return matches, nil
}

// inputsOf returns the predicate's columns in the types that it expects. The caller releases them, even after an error.
func (f *filterScan) inputsOf(batch scan.Batch) ([]arrow.ArrayData, error) {
	decoded := batch.Columns
	inputs := make([]arrow.ArrayData, 0, len(f.predicate.Columns()))
	for i, column := range f.predicate.Columns() {
		var input arrow.ArrayData
		var err error
		switch field := f.tested[i]; {
		case field.node == nil:
			input, err = conform.Nulls(f.maker.mem, column.Type, batch.Rows)
		case field.cast != nil:
			input, err = f.caster.Cast(decoded[0], field.cast)
			decoded = decoded[1:]
		default:
			input = decoded[0]
			input.Retain()
			decoded = decoded[1:]
		}
		if err != nil {
			return inputs, fmt.Errorf("column %s: %w", colpath.Format(column.Path...), err)
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// locate puts the file, and the row within it, before an error about a value.
func (f *filterScan) locate(err error, batch scan.Batch) error {
	var before int64
	for _, group := range f.input.File.RowGroups[:batch.RowGroup()] {
		before += group.Rows
	}
	err = fault.MoveRow(err, func(index int64) int64 {
		for start, run := range batch.SelectedRuns() {
			if offset := index - int64(start); offset < run.Rows() {
				return run.From + offset
			}
		}
		return index
	})
	return fault.Locate(err, f.name, before)
}

// carry gives matches its rows of the decoded columns that are also output columns.
func (f *filterScan) carry(matches *scan.Selection, decoded []arrow.ArrayData, indices []int32) (err error) {
	for output, i := range f.carriedFrom {
		// A column that was evaluated as indices is not of the output's type, and is decoded again.
		if i < 0 || decoded[i].DataType().ID() != f.columns[i].field.Type.ID() {
			continue
		}
		matches.Carried[output], err = arrays.Take(f.maker.mem, decoded[i], indices)
		if err != nil {
			return err
		}
	}
	return nil
}
