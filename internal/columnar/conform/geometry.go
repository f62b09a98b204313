package conform

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/batches"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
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

// GeometryTypeOf returns the type that says what a field's metadata does, or nil unless the field is of WKB.
func GeometryTypeOf(field arrow.Field) *geoarrow.Type {
	meaning, is := geoarrow.Of(field)
	if !is || familyOf(Plain(field.Type)) != binaries {
		return nil
	}
	return geoarrow.NewType(Plain(field.Type), meaning)
}

// keepsGeometries reports whether spec asks a field of geometries for nothing new.
func keepsGeometries(spec *typespec.Spec, field arrow.Field) bool {
	from := GeometryTypeOf(field)
	to, isGeometry := spec.Type.(*geoarrow.Type)
	return from != nil && isGeometry && to.From(from.Meaning).Meaning == from.Meaning
}

// keepMeaning returns the type that a field gets in place of spec, which differs if both are of geometries.
func keepMeaning(spec *typespec.Spec, field arrow.Field) *typespec.Spec {
	from := GeometryTypeOf(field)
	to, isGeometry := spec.Type.(*geoarrow.Type)
	if from == nil || !isGeometry {
		return spec
	}
	return &typespec.Spec{Type: to.From(from.Meaning)}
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

// TypeGeometries returns the rows of in with a geoarrow.Type for each top-level column of geometries, so that its
// arrays print as WKT without their field. It takes over the caller's reference.
func TypeGeometries(mem memory.Allocator, in *batches.Reader) *batches.Reader {
	fields := schemameta.GeometryFields(in.Schema())
	hasGeometries := false
	for i, field := range fields {
		if t := GeometryTypeOf(field); t != nil {
			fields[i] = withType(field, t)
			hasGeometries = true
		}
	}
	if !hasGeometries {
		return in
	}
	schema := arrow.NewSchema(fields, nil)
	next := func() (arrow.RecordBatch, error) {
		if !in.Next() {
			return nil, in.Err()
		}
		batch := in.RecordBatch()
		return Assemble(schema, batch.NumRows(), func(i int, t arrow.DataType) (arrow.ArrayData, error) {
			return Caster{Allocator: mem}.Cast(batch.Column(i).Data(), t)
		})
	}
	return batches.New(schema, next, in.Release)
}
