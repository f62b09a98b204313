package conform

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/resources"
	"github.com/chevron/chevron/internal/setting"
)

// A Growth tells the bytes that a conversion will make of some rows, before it makes them. Those may be thousands of
// times what the rows take now: dictionaries, runs and views are expanded, and nulls and constants filled in.
type Growth struct {
	perRow  int64 // of the columns that do not come from the input
	columns []grownColumn
	target  *arrow.Schema
}

// A grownColumn is a column that is cast.
type grownColumn struct {
	source int
	name   string
	weigh  weigher
}

// A weigher returns about the bytes that a cast makes of some slots.
type weigher func(data arrow.ArrayData, from, to int) int64

// Growth returns that of the plan, for batches with a schema. Those may also be yet to get their given types.
func (p *Plan) Growth(source *arrow.Schema) *Growth {
	g := &Growth{target: p.target}
	for i, index := range p.sources {
		field := p.target.Field(i)
		switch {
		case p.constants[i] != nil:
			g.perRow += arrays.Weigh(p.constants[i], 0, 1)
		case index == Unmatched:
			g.perRow += arrays.NullWeight(field.Type)
		case !arrow.TypeEqual(source.Field(index).Type, field.Type):
			weigh := p.caster.weigherOf(source.Field(index).Type, field.Type)
			g.columns = append(g.columns, grownColumn{index, field.Name, weigh})
		}
	}
	return g
}

// Growth returns that of the conversion, for the schema that it was planned for.
func (r *Retyped) Growth(source *arrow.Schema) *Growth {
	sources := make([]int, source.NumFields())
	for i := range sources {
		sources[i] = i
	}
	return r.caster.PlanColumns(r.Schema, sources).Growth(source)
}

// GrowthOfColumn returns that of a computed column, which is taken to weigh as much as the columns that it reads do
// when they are expanded, and so many bytes more in each row.
func GrowthOfColumn(target *arrow.Schema, reads []int, perRow int64) *Growth {
	g := &Growth{target: target, perRow: perRow}
	for _, index := range reads {
		g.columns = append(g.columns, grownColumn{index, target.Field(index).Name, arrays.Weigh})
	}
	return g
}

// weigherOf follows structs and lists down to what changes in them. Anything else makes at least what it weighs when
// expanded, and at least a null of its new type.
func (c Caster) weigherOf(source, target arrow.DataType) weigher {
	source, target = arrays.Storage(source), arrays.Storage(target)
	if arrow.TypeEqual(source, target) {
		return func(arrow.ArrayData, int, int) int64 { return 0 }
	}
	least := arrays.NullWeight(target)
	list, toList := target.(arrow.ListLikeType)
	switch id := source.ID(); {
	case c.shreds && variants.IsBuilt(source):
		return shreddingWeigher(target)
	case id == arrow.STRUCT && target.ID() == arrow.STRUCT:
		return c.structWeigher(childrenOf(source), childrenOf(target))
	case toList && (id == arrow.LIST || id == arrow.LARGE_LIST || id == arrow.MAP):
		items := c.weigherOf(source.(arrow.ListLikeType).Elem(), list.Elem())
		return func(data arrow.ArrayData, from, to int) int64 {
			if from == to {
				return 0
			}
			first, last := arrays.OffsetRange(data, from, to)
			return int64(to-from)*least + items(data.Children()[0], first, last)
		}
	case toList && id == arrow.FIXED_SIZE_LIST:
		fixed := source.(*arrow.FixedSizeListType)
		size := int(fixed.Len())
		items := c.weigherOf(fixed.Elem(), list.Elem())
		return func(data arrow.ArrayData, from, to int) int64 {
			return items(data.Children()[0], (data.Offset()+from)*size, (data.Offset()+to)*size)
		}
	}
	return func(data arrow.ArrayData, from, to int) int64 {
		return max(arrays.Weigh(data, from, to), int64(to-from)*least)
	}
}

func (c Caster) structWeigher(source, target []arrow.Field) weigher {
	var missing int64
	fields := make([]weigher, len(source))
	for i, index := range c.Match.orByName()(target, source) {
		if index == Unmatched {
			missing += arrays.NullWeight(target[i].Type)
		} else {
			fields[index] = c.weigherOf(source[index].Type, target[i].Type)
		}
	}
	return func(data arrow.ArrayData, from, to int) int64 {
		total := int64(to-from) * missing
		for i, weigh := range fields {
			if weigh != nil {
				total += weigh(data.Children()[i], data.Offset()+from, data.Offset()+to)
			}
		}
		return total
	}
}

// Cut returns the end of the rows, starting at from, that should be converted at once. It fails with an error about
// that first row if it alone would grow past the limit.
func (g *Growth) Cut(batch arrow.RecordBatch, from int, res resources.Resources) (to int, _ error) {
	rows := int(batch.NumRows())
	if g.perRow == 0 && len(g.columns) == 0 {
		return rows, nil
	}
	weigh := func(from, to int) int64 {
		total := int64(to-from) * g.perRow
		for _, column := range g.columns {
			total += column.weigh(batch.Column(column.source).Data(), from, to)
		}
		return total
	}
	to, weight := arrays.CutBy(weigh, from, rows, resources.ConvertedBatch(res.Memory, g.target.NumFields()))
	if weight <= res.GrownRow {
		return to, nil
	}
	if to > from+1 { // The last row is the heavy one, and comes next by itself.
		return to - 1, nil
	}
	return to, g.checkRow(batch, from, res.GrownRow)
}

// checkRow lets a row pass that is about as large already, since it is held whole in any case.
func (g *Growth) checkRow(batch arrow.RecordBatch, row int, limit int64) error {
	const usualGrowth = 8 // of an int8 to an int64
	refuse := func(name string, made int64) error {
		return fault.AtRow(row, "%w", fault.Limit(
			"column %s would take %d bytes in this row, with its nulls and repeats written out; %w raises the limit of %d",
			colpath.Format(name), made, setting.Memory, limit))
	}
	for _, column := range g.columns {
		data := batch.Column(column.source).Data()
		made := column.weigh(data, row, row+1)
		if made > limit && made/usualGrowth > int64(data.SizeInBytes()) {
			return refuse(column.name, made)
		}
	}
	for _, field := range g.target.Fields() {
		if made := arrays.NullWeight(field.Type); made > limit {
			return refuse(field.Name, made)
		}
	}
	return nil
}

// Each lends a batch to do, in the slices that Cut gives. An error about a row has its index in the whole batch.
func (g *Growth) Each(batch arrow.RecordBatch, res resources.Resources, do func(arrow.RecordBatch) error) error {
	if batch.NumRows() == 0 {
		return do(batch)
	}
	for from := 0; from < int(batch.NumRows()); {
		to, err := g.Cut(batch, from, res)
		if err != nil {
			return err
		}
		slice := arrays.Slice(batch, from, to)
		err = do(slice)
		slice.Release()
		if err != nil {
			return fault.MoveRow(err, func(row int64) int64 { return int64(from) + row })
		}
		from = to
	}
	return nil
}
