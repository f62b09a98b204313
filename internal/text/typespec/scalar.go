package typespec

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/text/values"
)

// maxFixedSize bounds the length of a fixed-size list or binary value.
const maxFixedSize = 1 << 16

// plainTypes lists the types without arguments, under their names in Arrow and in SQL.
var plainTypes = []struct {
	names string
	arrow.DataType
}{
	{"null", arrow.Null},
	{"bool boolean", arrow.FixedWidthTypes.Boolean},
	{"int8 tinyint", arrow.PrimitiveTypes.Int8},
	{"int16 smallint", arrow.PrimitiveTypes.Int16},
	{"int32", arrow.PrimitiveTypes.Int32},
	{"int64 int integer bigint long", arrow.PrimitiveTypes.Int64},
	{"uint8", arrow.PrimitiveTypes.Uint8},
	{"uint16", arrow.PrimitiveTypes.Uint16},
	{"uint32", arrow.PrimitiveTypes.Uint32},
	{"uint64", arrow.PrimitiveTypes.Uint64},
	{"float16 halffloat", arrow.FixedWidthTypes.Float16},
	{"float32 float real", arrow.PrimitiveTypes.Float32},
	{"float64 double", arrow.PrimitiveTypes.Float64},
	{"string utf8 text varchar str", arrow.BinaryTypes.String},
	{"large_string large_utf8", arrow.BinaryTypes.LargeString},
	{"string_view", arrow.BinaryTypes.StringView},
	{"binary blob bytea", arrow.BinaryTypes.Binary},
	{"large_binary", arrow.BinaryTypes.LargeBinary},
	{"binary_view", arrow.BinaryTypes.BinaryView},
	{"date date32", arrow.FixedWidthTypes.Date32},
	{"date64", arrow.FixedWidthTypes.Date64},
	{"dictionary", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}},
	{"uuid", extensions.NewUUIDType()},
	{"json jsonb", JSON()},
}

// plainType returns the type of plainTypes that has a name, or nil.
func plainType(name string) arrow.DataType {
	for _, plain := range plainTypes {
		if slices.Contains(strings.Fields(plain.names), name) {
			return plain.DataType
		}
	}
	return nil
}

// scalar reads what follows the name of a type that holds no others: its arguments, and how its values are spelled.
func (p *parser) scalar(name string) *Spec {
	if name == "geometry" {
		return p.geometry()
	}
	if name == "geography" {
		p.fail("there is no type geography; geometry reads the same values, and joins their vertices with straight lines")
	}
	var args []string
	isList := strings.HasPrefix(p.rest, "[]") || plainType(name) != nil && listSuffix().MatchString(p.rest)
	if !isList && (p.take("(") || p.take("[")) {
		for arg := range strings.SplitSeq(p.until(")]\r\n"), ",") {
			args = append(args, strings.TrimSpace(arg))
		}
		if !p.take("]") && !p.take(")") {
			p.fail("the bracket after %s is not closed", name)
		}
	}
	spec := &Spec{Type: p.scalarType(name, args)}
	isTimestamp := spec.Type.ID() == arrow.TIMESTAMP
	isTime := isTimestamp || spec.Type.ID() == arrow.DATE32 || spec.Type.ID() == arrow.DATE64
	switch word := p.word(); {
	case word == "":
	case word == "decimal-point":
		spec.Mark = '.'
	case word == "decimal-comma":
		spec.Mark = ','
	case word == "dmy" && isTime:
		spec.Order = values.DMY
	case word == "mdy" && isTime:
		spec.Order = values.MDY
	case word == "epoch" && isTimestamp:
		spec.Epoch = true
	case word == "layout" && isTime:
		var err error
		if spec.Layout, err = values.NewLayout(p.quoted()); err != nil {
			p.fail("%w", err)
		}
	default:
		p.fail("unexpected %q after %s", word, name)
	}
	return spec
}

func (p *parser) scalarType(name string, args []string) arrow.DataType {
	if len(args) == 1 && (name == "date32" && args[0] == "day" || name == "date64" && args[0] == "ms") {
		args = nil // as pyarrow prints them
	}
	if name == "variant" && len(args) == 0 {
		return variants.Type()
	}
	switch plain := plainType(name); {
	case plain != nil && len(args) == 0:
		return plain
	case plain != nil:
		p.fail("the type %s takes nothing in brackets", name)
		return arrow.Null
	case (strings.HasPrefix(name, "decimal") || name == "numeric") && len(args) <= 2:
		return p.decimal(name, append(args, "0"))
	case name == "fixed_size_binary" && len(args) == 1:
		return &arrow.FixedSizeBinaryType{ByteWidth: p.number(args[0], 1, maxFixedSize)}
	case (name == "timestamp" || name == "datetime") && len(args) <= 2:
		t := &arrow.TimestampType{Unit: p.unit(args)}
		if len(args) == 2 {
			t.TimeZone = strings.TrimPrefix(args[1], "tz=")
		}
		if _, err := t.GetZone(); err != nil {
			p.fail("unknown time zone %q", t.TimeZone)
		}
		return t
	case name == "timestamptz" && len(args) <= 1:
		return &arrow.TimestampType{Unit: p.unit(args), TimeZone: "UTC"}
	case name == "duration" && len(args) == 1:
		return &arrow.DurationType{Unit: p.unit(args)}
	case (name == "time" || name == "time64") && len(args) <= 1 || name == "time32" && len(args) == 1:
		if unit := p.unit(args); unit < arrow.Microsecond {
			return &arrow.Time32Type{Unit: unit}
		}
		return &arrow.Time64Type{Unit: p.unit(args)}
	}
	p.fail("unknown type %q; some are string, bool, int64, double, decimal(12,2), date, timestamp[us], list<int32>, "+
		"json, variant and layouts such as %%d/%%m/%%y", name)
	return arrow.Null
}

// unit reads the time unit in a type's first argument. It is microseconds if there is none.
func (p *parser) unit(args []string) arrow.TimeUnit {
	if len(args) == 0 {
		return arrow.Microsecond
	}
	for _, unit := range arrow.TimeUnitValues {
		if args[0] == unit.String() {
			return unit
		}
	}
	p.fail("unknown unit %q; there are s, ms, us and ns", args[0])
	return arrow.Second
}

func (p *parser) decimal(name string, args []string) arrow.DataType {
	most := map[string]int{
		"decimal": 76, "numeric": 76, "decimal32": 9, "decimal64": 18, "decimal128": 38, "decimal256": 76,
	}[name]
	if most == 0 || len(args) < 2 {
		p.fail("a decimal is written with its precision and scale, as decimal(12,2)")
		return arrow.Null
	}
	precision := int32(p.number(args[0], 1, most))
	scale := int32(p.number(args[1], 0, int(precision)))
	switch {
	case name == "decimal32":
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case name == "decimal64":
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case name == "decimal256" || precision > values.MaxDigits:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}
