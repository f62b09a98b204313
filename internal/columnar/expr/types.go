package expr

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/columnar/predicate/syntax"
	"github.com/chevron/chevron/internal/text/typespec"
)

// The types that results often have.
var (
	booleanType   arrow.DataType = arrow.FixedWidthTypes.Boolean
	int32Type     arrow.DataType = arrow.PrimitiveTypes.Int32
	int64Type     arrow.DataType = arrow.PrimitiveTypes.Int64
	floatType     arrow.DataType = arrow.PrimitiveTypes.Float32
	doubleType    arrow.DataType = arrow.PrimitiveTypes.Float64
	stringType    arrow.DataType = arrow.BinaryTypes.String
	binaryType    arrow.DataType = arrow.BinaryTypes.Binary
	dateType      arrow.DataType = arrow.FixedWidthTypes.Date32
	timeType      arrow.DataType = arrow.FixedWidthTypes.Time64us
	timestampType arrow.DataType = &arrow.TimestampType{Unit: arrow.Microsecond}
	instantType   arrow.DataType = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	intervalType  arrow.DataType = arrow.FixedWidthTypes.MonthDayNanoInterval
	hugeType      arrow.DataType = decimalType(maxDigits, 0) // stands in for DuckDB's 128-bit integer
)

func decimalType(precision, scale int32) *arrow.Decimal128Type {
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

// workingType returns the type in which kernels see a column. Text is a string, bytes are binary, a decimal has 128
// bits, a date 32 and a time 64, and a list has 32-bit offsets, all without encodings and at any depth. The only
// extension is UUID. A Variant is not shredded. Timestamps keep their unit and zone.
func workingType(t arrow.DataType) arrow.DataType {
	if isUUID(t) || isVariant(t) {
		return t
	}
	switch t := conform.Plain(t).(type) {
	case *arrow.LargeStringType:
		return stringType
	case *arrow.LargeBinaryType, *arrow.FixedSizeBinaryType:
		return binaryType
	case *arrow.Float16Type:
		return floatType
	case *arrow.Date64Type:
		return dateType
	case *arrow.Time32Type:
		return timeType
	case arrow.DecimalType:
		if t.GetPrecision() > maxDigits || t.GetScale() < 0 || t.GetScale() > t.GetPrecision() {
			return &arrow.Decimal256Type{Precision: t.GetPrecision(), Scale: t.GetScale()} // no kernel takes it
		}
		return decimalType(t.GetPrecision(), t.GetScale())
	case *arrow.MapType:
		return arrow.MapOfFields(arrow.Field{Name: "key", Type: workingType(t.KeyType())},
			fieldOf("value", workingTypeOf(t.ItemField())))
	case arrow.ListLikeType:
		return listOf(workingTypeOf(t.ElemField()))
	case *arrow.StructType:
		fields := t.Fields()
		for i, field := range fields {
			fields[i] = fieldOf(field.Name, workingTypeOf(field))
		}
		return arrow.StructOf(fields...)
	default:
		return t
	}
}

func isUUID(t arrow.DataType) bool {
	extension, ok := t.(arrow.ExtensionType)
	return ok && extension.ExtensionName() == "arrow.uuid"
}

func typeName(t arrow.DataType) string {
	if isVariant(t) {
		return "variant"
	}
	switch t := t.(type) {
	case *arrow.ListType:
		return "list<" + typeName(t.Elem()) + ">"
	case *arrow.MonthDayNanoIntervalType:
		return "interval"
	}
	return typespec.Name(t)
}

func isInteger(t arrow.DataType) bool { return arrow.IsInteger(t.ID()) }
func isFloat(t arrow.DataType) bool   { return arrow.IsFloating(t.ID()) }
func isDecimal(t arrow.DataType) bool { return t.ID() == arrow.DECIMAL128 }
func isNumeric(t arrow.DataType) bool { return isInteger(t) || isFloat(t) || isDecimal(t) }

// isMoment reports whether a type is a date or a timestamp.
func isMoment(t arrow.DataType) bool { return t.ID() == arrow.DATE32 || t.ID() == arrow.TIMESTAMP }

func widthOf(t arrow.DataType) int { return arrays.Width(arrays.Storage(t).(arrow.FixedWidthDataType)) }

// isText reports whether the node is a string literal, which can stand for a value of any type.
func (n *node) isText() bool { return n.literal != nil && n.literal.Kind == syntax.String }

// fitsIn reports whether the node is an integer literal that an integer type can hold.
func (n *node) fitsIn(t arrow.DataType) bool {
	if n.literal == nil || !isInteger(n.dataType) || !isInteger(t) {
		return false
	}
	_, err := convert(n, t)
	return err == nil
}

// adapts reports whether a value becomes a type without a CAST. Unlike in DuckDB, any integer becomes any other, since
// those read from text are all 64 bits wide.
func adapts(n *node, t arrow.DataType) bool {
	from := n.dataType
	switch {
	case from.ID() == arrow.NULL, n.isText(), arrow.TypeEqual(from, t), n.isVariant() && t.ID() == arrow.STRING:
		return true
	case isInteger(t):
		return isInteger(from)
	case t.ID() == arrow.TIMESTAMP:
		return isMoment(from)
	}
	return isFloat(t) && isNumeric(from)
}

// commonType returns the type in which two values are compared or stand in for each other, or nil if there is none.
func commonType(a, b *node) arrow.DataType {
	switch {
	case a.isVariant() != b.isVariant() && a.dataType.ID() != arrow.NULL && b.dataType.ID() != arrow.NULL:
		return nil
	case a.isText() && b.dataType.ID() != arrow.NULL, a.fitsIn(b.dataType) && b.literal == nil:
		return b.dataType
	case b.isText() && a.dataType.ID() != arrow.NULL, b.fitsIn(a.dataType) && a.literal == nil:
		return a.dataType
	}
	return widerType(a.dataType, b.dataType)
}

// widerType is commonType for values that are not literals.
func widerType(a, b arrow.DataType) arrow.DataType {
	switch {
	case arrow.TypeEqual(a, b), b.ID() == arrow.NULL, b.ID() == arrow.BOOL && isInteger(a):
		return a
	case a.ID() == arrow.NULL, a.ID() == arrow.BOOL && isInteger(b):
		return b
	case isNumeric(a) && isNumeric(b):
		return widerNumber(a, b)
	case isMoment(a) && isMoment(b):
		return widerMoment(a, b)
	case a.ID() == arrow.TIME64 && b.ID() == arrow.TIME64:
		return arrow.FixedWidthTypes.Time64ns
	case isSpan(a) && isSpan(b):
		return intervalType
	case a.ID() == arrow.LIST && b.ID() == arrow.LIST:
		if item := widerType(itemType(a), itemType(b)); item != nil {
			return listOf(item)
		}
	}
	return nil
}

func isSpan(t arrow.DataType) bool {
	return t.ID() == arrow.DURATION || t.ID() == arrow.INTERVAL_MONTH_DAY_NANO
}

func itemType(list arrow.DataType) arrow.DataType { return list.(arrow.ListLikeType).Elem() }

func widerNumber(a, b arrow.DataType) arrow.DataType {
	switch {
	case a.ID() == arrow.FLOAT64 || b.ID() == arrow.FLOAT64:
		return doubleType
	case isFloat(a) || isFloat(b):
		return floatType
	case isDecimal(a) || isDecimal(b):
		x, y := asDecimal(a), asDecimal(b)
		scale := max(x.Scale, y.Scale)
		return decimalType(min(max(x.Precision-x.Scale, y.Precision-y.Scale)+scale, maxDigits), scale)
	}
	if widthOf(a) < widthOf(b) {
		a, b = b, a
	}
	isSigned := arrow.IsSignedInteger(a.ID())
	if isSigned == arrow.IsSignedInteger(b.ID()) || isSigned && widthOf(a) > widthOf(b) {
		return a
	}
	switch widthOf(a) { // The signed type of twice the width holds both.
	case 1:
		return arrow.PrimitiveTypes.Int16
	case 2:
		return int32Type
	case 4:
		return int64Type
	}
	return hugeType
}

// asDecimal returns the narrowest decimal type that holds every value of an integer or a decimal type.
func asDecimal(t arrow.DataType) *arrow.Decimal128Type {
	if decimal, ok := t.(*arrow.Decimal128Type); ok {
		return decimal
	}
	if t.ID() == arrow.UINT64 {
		return decimalType(20, 0)
	}
	return decimalType(int32(len(strconv.FormatInt(arrays.MaxInteger(t), 10))), 0)
}

func widerMoment(a, b arrow.DataType) arrow.DataType {
	x, ok := a.(*arrow.TimestampType)
	if !ok {
		return b
	}
	y, ok := b.(*arrow.TimestampType)
	if !ok {
		return a
	}
	return &arrow.TimestampType{Unit: max(x.Unit, y.Unit), TimeZone: cmp.Or(x.TimeZone, y.TimeZone)}
}

// sqlTypes has DuckDB's names of types where package typespec lacks them or means another type by them.
var sqlTypes = map[string]string{
	"int": "int32", "integer": "int32", "int4": "int32", "signed": "int32", "int8": "int64", "int2": "int16",
	"short": "int16", "int1": "int8", "utinyint": "uint8", "usmallint": "uint16", "uinteger": "uint32",
	"ubigint": "uint64", "hugeint": "decimal(38,0)", "int128": "decimal(38,0)", "float4": "float32",
	"float8": "float64", "double precision": "float64", "decimal": "decimal(18,3)", "numeric": "decimal(18,3)",
	"char": "string", "bpchar": "string", "varbinary": "binary", "logical": "bool",
	"timestamp_s": "timestamp[s]", "timestamp_ms": "timestamp[ms]", "timestamp_us": "timestamp",
	"timestamp_ns": "timestamp[ns]", "timestamp with time zone": "timestamptz",
	"timestamp without time zone": "timestamp",
}

// ParseType reads the type of a CAST.
func ParseType(name string) (arrow.DataType, error) {
	const maxLists = 32
	depth := 0
	for ; strings.HasSuffix(name, "[]") && depth < maxLists; depth++ {
		name = strings.TrimSuffix(name, "[]")
	}
	if strings.HasPrefix(name, "varchar(") || strings.HasPrefix(name, "char(") { // DuckDB ignores the length too.
		name = "string"
	}
	t := intervalType
	if name != "interval" {
		spec, err := typespec.Parse(cmp.Or(sqlTypes[name], name))
		if err != nil {
			return nil, err
		}
		if spec.Item != nil && strings.HasSuffix(name, "]") { // typespec would give int another width
			return nil, fmt.Errorf("a cast cannot give %s; a list is written as float[], up to %d deep", name, maxLists)
		}
		t = spec.Type
	}
	for range depth {
		t = listOf(t)
	}
	return t, nil
}
