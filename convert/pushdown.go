package convert

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/filter"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/expr"
	"github.com/chevron/chevron/internal/columnar/origin"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A division says which parts of a job's selection the source gets, and which must wait for the rows to be reshaped.
//
//	source(early) ─▶ guard ─▶ path columns, casts, explode, set ─▶ late ─▶ flatten
//
// A condition that names no column which those steps change has the same answer before them, and so runs first. That
// lets a source skip data, and keeps the rows that it rules out from failing in a cast or an expression.
type division struct {
	early selection
	guard filter.Expr // the early conditions, where they are computed here because the source could skip nothing by them
	late  selection   // without a limit, which always applies last

	pathColumns []arrow.Field     // that the folders above the files give
	types       map[string]string // those of Reshape.Types that the source does not apply as it parses
	computes    bool              // some step comes after the source
	numbersRows bool              // an expression calls row_number()
}

// divide takes the files of a source that reads them one by one, or nil for any other.
func (j *job) divide(files fileList, pathColumns []arrow.Field) division {
	isText := files != nil && files[0].Format.IsText()
	d := division{pathColumns: pathColumns, types: maps.Clone(j.Reshape.Types)}
	if isText {
		maps.DeleteFunc(d.types, func(path, _ string) bool { return !d.isPathColumn(path) })
	}
	d.numbersRows = expr.Of(j.want.filter).Calls("row_number") ||
		slices.ContainsFunc(j.parsedReshape.sets, func(a assignment) bool { return a.value.Calls("row_number") })

	changed := j.changedColumns(&d)
	var early, late []filter.Expr
	for _, condition := range conjuncts(j.want.filter) {
		e := expr.Of(condition)
		// A row that is skipped could not be counted.
		if d.numbersRows || e.UsesPosition() || slices.ContainsFunc(e.Names(), changed.has) {
			late = append(late, condition)
		} else {
			early = append(early, condition)
		}
	}
	d.early.filter = filter.And(early...)
	d.late.filter = filter.And(late...)
	isOther := func(f *input.Source) bool { return f.Format != input.Parquet }
	canSkip := j.Source == nil && !slices.ContainsFunc(files, isOther)
	if !canSkip && isComputed(d.early.filter) {
		d.guard = d.early.filter
		d.early.filter = filter.Expr{}
	}

	dropsRows := !d.guard.IsZero() || !d.late.filter.IsZero()
	d.computes = len(changed) > 0 || dropsRows || j.Reshape.Flatten
	// Every other step gives at least one row for each that it takes, unless it rejects that.
	if !d.computes || !dropsRows && j.Text.Rejects == "" {
		d.early.limit = j.want.limit
	}
	j.divideColumns(&d, changed)
	return d
}

// divideColumns asks the source only for the columns that are kept, or that some step reads.
func (j *job) divideColumns(d *division, changed nameSet) {
	d.late.columns = j.want.columns
	if !j.want.countsOnly() {
		d.late.drop = j.Reshape.Drop
	}
	switch {
	case len(d.pathColumns) > 0: // Which columns come from folders depends on which the files have.
	case j.want.columns != nil && !d.computes:
		d.early.columns = j.want.columns
		d.late.columns = nil
	case j.want.columns != nil:
		d.early.columns = j.neededColumns(d)
		d.early.forSteps = true
	default:
		used := maps.Clone(changed)
		for _, path := range j.neededColumns(d) {
			used.addRootOf(path)
		}
		d.late.drop = nil
		for _, path := range j.Reshape.Drop {
			if slices.ContainsFunc(rootsOf(path), used.has) {
				d.late.drop = append(d.late.drop, path)
			} else {
				d.early.drop = append(d.early.drop, path)
			}
		}
	}
}

// neededColumns walks the steps backwards from the wanted columns, and returns the paths that the source must give.
func (j *job) neededColumns(d *division) []string {
	needed := append([]string{}, j.want.columns...)
	needed = append(needed, expr.Of(d.late.filter).Paths()...)
	for _, set := range slices.Backward(j.parsedReshape.sets) {
		needed = slices.DeleteFunc(needed, func(path string) bool { return slices.Contains(rootsOf(path), set.name) })
		needed = append(needed, set.value.Paths()...)
	}
	for _, list := range slices.Backward(j.Reshape.Explode) {
		// Any field of a list's elements tells its lengths.
		if !slices.ContainsFunc(needed, func(path string) bool { return strings.HasPrefix(path, list+".") }) {
			needed = append(needed, list)
		}
	}
	needed = append(needed, slices.Sorted(maps.Keys(d.types))...)
	return append(needed, expr.Of(d.guard).Paths()...)
}

// changedColumns returns the top-level columns that the steps after the source make or change.
func (j *job) changedColumns(d *division) nameSet {
	changed := nameSet{}
	for _, field := range d.pathColumns {
		changed[field.Name] = true
	}
	for path := range d.types {
		changed.addRootOf(path)
	}
	for _, path := range j.Reshape.Explode {
		changed.addRootOf(path)
	}
	for _, set := range j.parsedReshape.sets {
		changed[set.name] = true
	}
	return changed
}

func (d *division) isPathColumn(path string) bool {
	return slices.ContainsFunc(d.pathColumns, func(f arrow.Field) bool { return slices.Contains(rootsOf(path), f.Name) })
}

// pushDown is called once, by the source that takes the inputs, with its files as for divide. It returns the selection
// that the source should apply as far as it can.
func (j *job) pushDown(files fileList) (selection, error) {
	pathColumns, err := j.findPathColumns(files)
	if err != nil {
		return selection{}, err
	}
	j.steps = j.divide(files, pathColumns)
	if j.steps.numbersRows && j.Shard.Count > 1 {
		return selection{}, usage("row_number() cannot count the rows of other shards; leave out %w", setting.Shard)
	}
	j.retyping, err = j.newRetyping()
	if err != nil {
		return selection{}, err
	}
	j.computing = j.res
	if j.steps.computes {
		j.computing = j.reserve(resources.Computing(j.res.Memory))
	}
	if files != nil && files.isSpare() {
		j.steps.early.limit = new(int64(0))
	}
	return j.steps.early, nil
}

// readContext is the context of the source's readers. Their batches know their origin if an error may need it.
func (j *job) readContext() context.Context {
	_, isText := j.source.(inferringSource) // whose lines take time to trace, and whose parser knows a table's types
	if j.steps.computes || (j.castsOnWrite || j.variantForm != nil) && !isText {
		return origin.Track(j.ctx)
	}
	return j.ctx
}

// A nameSet holds the names of top-level columns.
type nameSet map[string]bool

func (s nameSet) has(name string) bool { return s[name] }

func (s nameSet) addRootOf(path string) {
	for _, name := range rootsOf(path) {
		s[name] = true
	}
}

// rootsOf returns the columns that a path may start at. Only a schema could tell a.b from a column with that name.
func rootsOf(text string) []string {
	path, err := colpath.Parse(text)
	if err != nil {
		return []string{text}
	}
	return []string{text, path[0]}
}

// conjuncts returns the conditions that must all hold.
func conjuncts(e filter.Expr) []filter.Expr {
	if e.IsZero() {
		return nil
	}
	root := syntax.Tree(e).Root()
	if root.Op != syntax.And {
		return []filter.Expr{e}
	}
	var conditions []filter.Expr
	for _, operand := range root.Operands() {
		conditions = append(conditions, filter.Expr(syntax.NewTree(operand)))
	}
	return conditions
}

// isComputed reports whether a filter does more than test columns against literals, and so may fail on a value.
func isComputed(e filter.Expr) bool {
	if e.IsZero() {
		return false
	}
	for n := range syntax.Tree(e).Root().Walk() {
		if n.IsGeneral() {
			return true
		}
	}
	return false
}
