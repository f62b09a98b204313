package stats

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/tidwall/gjson"

	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/table/hive"
	"github.com/chevron/chevron/internal/text/values"
)

// This file makes the typed columns of a checkpoint. They are in Go's memory, so nothing needs releasing.

// ParsedType returns the type of stats_parsed for data files with the given fields. It has the leaves that Format
// covers with the same arguments.
func ParsedType(fields []arrow.Field, indexed int, required [][]string) *arrow.StructType {
	var walk func(fields []arrow.Field, parent []string) (bounds, counts []arrow.Field)
	walk = func(fields []arrow.Field, parent []string) (bounds, counts []arrow.Field) {
		for _, f := range fields {
			path := append(slices.Clip(parent), f.Name)
			isVariant := variants.Is(f)
			if inner, isStruct := f.Type.(*arrow.StructType); isStruct && !isVariant {
				innerBounds, innerCounts := walk(inner.Fields(), path)
				bounds = appendStruct(bounds, f.Name, innerBounds)
				counts = appendStruct(counts, f.Name, innerCounts)
				continue
			}
			id := f.Type.ID()
			if indexed <= 0 && !isAmong(path, required) {
				continue
			}
			counts = append(counts, nullable(f.Name, arrow.PrimitiveTypes.Int64))
			if arrow.IsNested(id) && !isVariant {
				continue
			}
			indexed--
			if id != arrow.BINARY && id != arrow.BOOL && !isVariant {
				bounds = append(bounds, nullable(f.Name, f.Type))
			}
		}
		return bounds, counts
	}
	bounds, counts := walk(fields, nil)
	parts := []arrow.Field{nullable("numRecords", arrow.PrimitiveTypes.Int64)}
	parts = appendStruct(parts, "minValues", bounds)
	parts = appendStruct(parts, "maxValues", bounds)
	parts = appendStruct(parts, "nullCount", counts)
	return arrow.StructOf(append(parts, nullable("tightBounds", arrow.FixedWidthTypes.Boolean))...)
}

func nullable(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

// appendStruct leaves out a struct without fields, which Parquet cannot store.
func appendStruct(fields []arrow.Field, name string, inner []arrow.Field) []arrow.Field {
	if len(inner) == 0 {
		return fields
	}
	return append(fields, nullable(name, arrow.StructOf(inner...)))
}

// ToColumn returns the statistics of some files as a ParsedType. What is missing or does not suit its type is null.
func ToColumn(t *arrow.StructType, texts []string) (arrow.Array, error) {
	trees := make([]gjson.Result, len(texts))
	for i, text := range texts {
		if ValidJSON(text) {
			trees[i] = gjson.Parse(text)
		}
	}
	return structColumn(t, trees)
}

func structColumn(t *arrow.StructType, trees []gjson.Result) (arrow.Array, error) {
	valid := make([]byte, (len(trees)+7)/8)
	members := make([][]gjson.Result, t.NumFields())
	for i := range members {
		members[i] = make([]gjson.Result, len(trees))
	}
	for row, tree := range trees {
		if !tree.IsObject() {
			continue
		}
		bitutil.SetBit(valid, row)
		for key, value := range tree.ForEach {
			if i, found := t.FieldIdx(key.Str); found {
				members[i][row] = value
			}
		}
	}
	children := make([]arrow.ArrayData, t.NumFields())
	for i, f := range t.Fields() {
		child, err := memberColumn(f.Type, members[i])
		if err != nil {
			return nil, err
		}
		children[i] = child.Data()
	}
	nulls := len(trees) - bitutil.CountSetBits(valid, 0, len(trees))
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid)}
	return array.NewStructData(array.NewData(t, len(trees), buffers, children, nulls, 0)), nil
}

func memberColumn(t arrow.DataType, members []gjson.Result) (arrow.Array, error) {
	if inner, isStruct := t.(*arrow.StructType); isStruct {
		return structColumn(inner, members)
	}
	texts := make([]hive.Value, len(members))
	for i := range members {
		switch member := &members[i]; {
		case member.Type == gjson.String:
			texts[i] = &member.Str
		case t.ID() != arrow.STRING && (member.Type == gjson.Number || member.IsBool()):
			texts[i] = &member.Raw
		}
	}
	return valueColumn(t, texts, false)
}

// PartitionColumn returns partition values in their type. Readers choose files by them, so each must suit it.
func PartitionColumn(t arrow.DataType, texts []hive.Value) (arrow.Array, error) {
	return valueColumn(t, texts, true)
}

// valueColumn parses some texts, of which there is at least one. Unless it is strict, one that fails is null.
func valueColumn(t arrow.DataType, texts []hive.Value, isStrict bool) (arrow.Array, error) {
	null, err := hive.Parse(nil, t)
	if err != nil {
		return nil, err
	}
	singles := slices.Repeat([]arrow.Array{array.MakeFromData(null)}, len(texts))
	for i, text := range texts {
		if text == nil {
			continue
		}
		value, err := parseUnambiguous(text, t)
		if err == nil {
			singles[i] = array.MakeFromData(value)
		} else if isStrict {
			return nil, err
		}
	}
	return array.Concatenate(singles, memory.DefaultAllocator)
}

// parseUnambiguous refuses an instant without an offset, which Spark reads in the zone of its session.
func parseUnambiguous(text hive.Value, t arrow.DataType) (arrow.ArrayData, error) {
	if timestamp, ok := t.(*arrow.TimestampType); ok && timestamp.TimeZone != "" {
		if moment, _ := values.ParseISO([]byte(*text)); !moment.Traits.Has(values.Zoned) {
			return nil, fmt.Errorf("the time %q has no offset, so engines differ on what it means", *text)
		}
	}
	return hive.Parse(text, t)
}
