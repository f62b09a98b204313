package json

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/geometry/geotext"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/unsafecast"
)

// GeoJSON's keys.
const (
	featuresKey = "features"
	GeometryKey = "geometry"
	crsKey      = "crs"
)

// crsPaths are where a file's head may name its CRS. PostGIS names it in each geometry.
var crsPaths = []string{crsKey, "geometry.crs", "0.geometry.crs", "features.0.geometry.crs"}

// GeoJSONTopic is the topic of the note that AdviseGeoJSON adds.
const GeoJSONTopic = "GeoJSON"

// AdviseGeoJSON notes the settings that make GeoParquet of a file, if its head shows features. isTyped says whether the
// user has chosen a type for their geometries.
func (st *Structure) AdviseGeoJSON(head []byte, isTyped bool) {
	const lookedAt = 16 << 10 // so that other JSON is not kept waiting
	document := unsafecast.String(head[:min(len(head), lookedAt)])
	is := func(path, name string) bool { return gjson.Get(document, path).Str == name }
	isCollection := is("type", "FeatureCollection") || is(featuresKey+".0.type", "Feature")
	areRecords := isCollection && slices.Equal(st.path, []string{featuresKey}) ||
		st.path == nil && (is("type", "Feature") || is("0.type", "Feature"))
	typeName := "geometry"
	for _, path := range crsPaths {
		if named := geotext.NamedCRS(gjson.Get(document, path).Raw); named != "" {
			typeName = geoarrow.NewType(nil, geoarrow.Meaning{CRS: named}).String()
			break
		}
	}
	asGeometry := setting.Type.For(GeometryKey, typeName)
	var message error
	switch {
	case isCollection && st.path == nil:
		message = fmt.Errorf("the file is a GeoJSON FeatureCollection, which makes one row; %w %w makes GeoParquet "+
			"with a row for each feature", setting.Records.To(featuresKey), asGeometry)
		st.Collection = message
	case areRecords && !isTyped:
		message = fmt.Errorf("the records are GeoJSON features; %w makes GeoParquet of them", asGeometry)
	default:
		return
	}
	st.notes = append(st.notes, block.Note{Message: message, Topic: GeoJSONTopic})
}

// crsChecker returns a parser for the geometries of GeoJSON features, or nil unless the plan has those.
func crsChecker(plan *schema.Column) *geotext.Parser {
	for _, f := range plan.Fields {
		t, isGeometry := f.Type.(*geoarrow.Type)
		if isGeometry && cmp.Or(f.Key, f.Name) == GeometryKey {
			return &geotext.Parser{CRS: t.CRS}
		}
	}
	return nil
}

// passCRS checks the CRS of a FeatureCollection, which may come before or after its features. It reports false if the
// value at pos is not whole.
func (e *envelope) passCRS(pos int) bool {
	end := e.skip(pos, 1)
	if end == failed {
		return false
	}
	if err := e.geometries.CheckMember(string(e.text[pos:end])); err != nil {
		e.wrongCRS = fmt.Errorf("the FeatureCollection does not fit its type: %w", err)
	}
	return true
}

// checkFeatureCRS refuses the valid record text[start:end] if it is a Feature whose own CRS does not suit the column.
// It returns end, or failed.
func (p *parser) checkFeatureCRS(start, end int) int {
	record := unsafecast.String(p.text[start:end])
	if !strings.Contains(record, crsKey+`"`) || gjson.Get(record, "type").Str != "Feature" {
		return end
	}
	member := gjson.Get(record, crsKey)
	if err := p.features.CheckMember(member.Raw); err != nil {
		return p.refuse("", start+member.Index, fault.Input("the Feature does not fit its type: %w", err))
	}
	return end
}
