package schema

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/setting"
)

const maxPrecision = 38

var primitives = map[string]arrow.DataType{
	"boolean": arrow.FixedWidthTypes.Boolean,
	"byte":    arrow.PrimitiveTypes.Int8, "short": arrow.PrimitiveTypes.Int16,
	"integer": arrow.PrimitiveTypes.Int32, "long": arrow.PrimitiveTypes.Int64,
	"float": arrow.PrimitiveTypes.Float32, "double": arrow.PrimitiveTypes.Float64,
	"string": arrow.BinaryTypes.String, "binary": arrow.BinaryTypes.Binary,
	"date":      arrow.FixedWidthTypes.Date32,
	"timestamp": arrow.FixedWidthTypes.Timestamp_us, TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
	Void: arrow.Null,
}

// narrowestType has the narrowest Delta type that holds each of Arrow's.
var narrowestType = map[arrow.Type]string{
	arrow.BOOL: "boolean", arrow.INT8: "byte", arrow.INT16: "short", arrow.INT32: "integer", arrow.INT64: "long",
	arrow.UINT8: "short", arrow.UINT16: "integer", arrow.UINT32: "long", arrow.UINT64: "decimal(20,0)",
	arrow.FLOAT16: "float", arrow.FLOAT32: "float", arrow.FLOAT64: "double",
	arrow.STRING: "string", arrow.LARGE_STRING: "string",
	arrow.BINARY: "binary", arrow.LARGE_BINARY: "binary", arrow.FIXED_SIZE_BINARY: "binary",
	arrow.DATE32: "date", arrow.DATE64: "date", arrow.NULL: Void,
}

// primitive returns the Arrow type of a primitive Delta type, or nil if there is none of that name.
func primitive(name string) arrow.DataType {
	if t, ok := primitives[name]; ok {
		return t
	}
	var t arrow.Decimal128Type
	if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &t.Precision, &t.Scale); err != nil {
		return nil
	}
	if t.Precision < 1 || t.Precision > maxPrecision || t.Scale < 0 || t.Scale > t.Precision {
		return nil
	}
	return &t
}

// primitiveName returns the primitive Delta type that holds t, or "" if none does.
func primitiveName(t arrow.DataType) string {
	switch t := t.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return TimestampNTZ
		}
		return "timestamp"
	case arrow.DecimalType:
		scale := max(t.GetScale(), 0)
		if precision := max(t.GetPrecision()-t.GetScale(), 0) + scale; precision <= maxPrecision {
			return fmt.Sprintf("decimal(%d,%d)", precision, scale)
		}
	}
	return narrowestType[t.ID()]
}

// fromArrow returns the type of a new column. All its parts are nullable, because nothing in a later load could make
// them so.
func fromArrow(from arrow.Field, path []string) (Type, error) {
	if variants.Is(from) {
		return Type{Name: Variant}, nil
	}
	switch plain := conform.Plain(from.Type).(type) {
	case *arrow.NullType:
		return Type{Name: "string"}, nil // few engines read void
	case *arrow.StructType:
		if plain.NumFields() == 0 {
			break
		}
		t := Type{Struct, make([]Field, plain.NumFields())}
		for i, f := range plain.Fields() {
			fieldType, err := fromArrow(f, append(path, f.Name))
			if err != nil {
				return t, err
			}
			t.Fields[i] = Field{Name: f.Name, Type: fieldType, Nullable: true, Metadata: metadataFor(f.Type)}
		}
		return t, checkUnique(t.Fields, path)
	case *arrow.MapType:
		key, err := fromArrow(plain.KeyField(), path)
		if err != nil {
			return key, err
		}
		value, err := fromArrow(plain.ItemField(), path)
		return mapOf(key, value, true), err
	case arrow.ListLikeType:
		element, err := fromArrow(plain.ElemField(), path)
		return arrayOf(element, true), err
	default:
		if name := primitiveName(plain); name != "" {
			return Type{Name: name}, nil
		}
	}
	return Type{}, fault.Unsupported("Delta has no type for column %s, which is %s; %w can give it another, "+
		"such as string; %w leaves it out", colpath.Format(path...), from.Type, setting.Type, setting.Drop)
}

// FromArrow returns the schema of a new table for batches of the given one.
func FromArrow(s *arrow.Schema) (Type, error) {
	if s.NumFields() == 0 {
		return Type{}, fault.Unsupported("a table needs a column")
	}
	return fromArrow(arrow.Field{Type: arrow.StructOf(s.Fields()...)}, nil)
}

// Arrow returns the schema of a table's batches.
func (t Type) Arrow() *arrow.Schema { return arrow.NewSchema(t.arrowFields(logicalField), nil) }

// A namer gives a struct's field the name and metadata that it has in Arrow, or leaves it out.
type namer func(Field) (named arrow.Field, keep bool)

func logicalField(f Field) (arrow.Field, bool) { return arrow.Field{Name: f.Name}, true }

func (t Type) arrowFields(name namer) []arrow.Field {
	fields := make([]arrow.Field, 0, len(t.Fields))
	for _, f := range t.Fields {
		named, keep := logicalField(f)
		if t.Name == Struct {
			named, keep = name(f)
		}
		if !keep {
			continue
		}
		named.Type = f.Type.arrowType(name)
		named.Nullable = f.Nullable || f.Type.Name == Void
		if f.Type.Name == Variant {
			named = variants.Unshredded(named)
		}
		fields = append(fields, named)
	}
	return fields
}

func (t Type) arrowType(name namer) arrow.DataType {
	fields := t.arrowFields(name)
	switch t.Name {
	case Struct:
		return arrow.StructOf(fields...)
	case Array:
		return arrow.ListOfField(fields[0])
	case Map:
		return arrow.MapOfFields(fields[0], fields[1])
	}
	return primitive(t.Name)
}
