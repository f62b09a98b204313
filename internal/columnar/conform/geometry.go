package conform

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/geometry/crs"
	"github.com/chevron/chevron/internal/geometry/geotext"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
)

// toGeometry reads text or bytes in any spelling of a geometry.
func (c Caster) toGeometry(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	parser := geotext.Parser{CRS: to.(*geoarrow.Type).CRS}
	if from, is := data.DataType().(*geoarrow.Type); is && from.CRS != crs.Unknown && !crs.Agree(from.CRS, parser.CRS) {
		return nil, fmt.Errorf("the geometries are in %s, and are not projected to %s",
			crs.Describe(from.CRS), crs.Describe(parser.CRS))
	}
	kind := kindOf(data.DataType())
	value := arrays.ByteValues(data)
	isNull := func(text []byte) bool {
		return kind == textKind && c.isNullWord(values.Trim(text)) || kind == jsonKind && string(text) == "null"
	}
	misfits := c.newMisfits(data, to)
	offsetBuffer, offsets := arrays.NewBuffer[int32](c.Allocator, data.Len()+1)
	offsets[0] = 0
	var wkb []byte
	for slot := 0; slot < data.Len() && misfits.err == nil; slot++ {
		var reason error
		switch {
		case arrays.IsNull(data, slot):
		case isNull(value(slot)):
			misfits.nulls = append(misfits.nulls, slot)
		default:
			wkb, reason = parser.Append(wkb, value(slot))
		}
		if reason != nil {
			misfits.fail(slot, reason)
		}
		if len(wkb) > math.MaxInt32 {
			misfits.err = errTooLong
		}
		offsets[slot+1] = int32(len(wkb))
	}
	return misfits.finish(c.rebuild(data, to, nil, offsetBuffer, memory.NewBufferBytes(wkb)))
}

// structToGeometry reads GeoJSON that an earlier conversion has made a struct of.
func (c Caster) structToGeometry(data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	text, err := c.toText(data, typespec.JSON())
	if err != nil {
		return nil, err
	}
	defer text.Release()
	return c.toGeometry(text, to)
}

// geometryTypeOf returns the type that says what a field's metadata does, or nil unless the field is of WKB.
func geometryTypeOf(field arrow.Field) *geoarrow.Type {
	meaning, is := geoarrow.Of(field)
	if !is || familyOf(Plain(field.Type)) != binaries {
		return nil
	}
	return geoarrow.NewType(Plain(field.Type), meaning)
}

func assumesCRS(spec *typespec.Spec) bool {
	t, isGeometry := spec.Type.(*geoarrow.Type)
	return isGeometry && t.IsAssumed
}

// keepMeaning returns the type that a field gets in place of spec. If it is of geometries already, it keeps its edges,
// and its CRS unless one is named.
func keepMeaning(spec *typespec.Spec, field arrow.Field) *typespec.Spec {
	from := geometryTypeOf(field)
	to, isGeometry := spec.Type.(*geoarrow.Type)
	if from == nil || !isGeometry {
		return spec
	}
	meaning := from.Meaning
	if !to.IsAssumed {
		meaning.CRS = to.CRS
	}
	return &typespec.Spec{Type: geoarrow.NewType(to.Storage, meaning)}
}

// convertGeometries is Convert for bytes that are geometries of the given type.
func (c Caster) convertGeometries(
	data arrow.ArrayData, from *geoarrow.Type, to *typespec.Spec,
) (arrow.ArrayData, error) {
	typed, err := c.Cast(data, from)
	if err != nil {
		return nil, err
	}
	defer typed.Release()
	return c.Convert(typed, to)
}
