package geotext

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/tidwall/gjson"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
	"github.com/chevron/chevron/internal/unsafecast"
)

// GeoJSON is read with gjson, because go-geom's decoder takes a null ordinate for zero.

func (p *Parser) appendGeoJSONText(dst, text []byte) ([]byte, error) {
	if !json.Valid(text) {
		return nil, errors.New("it is not valid JSON")
	}
	return p.AppendJSON(dst, text)
}

// AppendJSON is Append for a value that is known to be valid JSON: a geometry, or a string that spells one.
func (p *Parser) AppendJSON(dst, text []byte) ([]byte, error) {
	value := gjson.Parse(unsafecast.String(text))
	if value.Type == gjson.String {
		return p.Append(dst, []byte(value.Str))
	}
	// All positions get the axes of the longest, so the first one that is longer starts the work again.
	w := geoJSONWriter{parser: p, axes: 2}
	for {
		w.out = dst
		err := w.geometry(value, 1)
		if err == nil {
			return w.out, nil
		}
		if !errors.Is(err, errMoreAxes) {
			return dst, err
		}
	}
}

// NamedCRS returns the CRS in a "crs" member, which GeoJSON had before 2016 and GIS programs still write. It returns
// "" if there is no member, and crs.Unknown for one that has no code, such as a link.
func NamedCRS(member string) string {
	properties := gjson.Get(member, "properties")
	if !properties.Exists() {
		return ""
	}
	name := properties.Get("name").Str
	if code := properties.Get("code"); code.Exists() {
		name = code.String()
	}
	named, err := crs.Parse(name)
	if err != nil {
		return crs.Unknown
	}
	return named
}

// CheckMember refuses a "crs" member that does not suit the column.
func (p *Parser) CheckMember(member string) error {
	switch named := NamedCRS(member); {
	case named == crs.Unknown && p.CRS == crs.Default:
		return errUnnamedCRS
	case named == crs.Unknown, named == "":
		return nil
	default:
		return p.check(named)
	}
}

var (
	errMoreAxes    = errors.New("a position has more axes than those before it")
	errCoordinates = errors.New("its coordinates do not nest as its type requires")
	errPosition    = errors.New("a position is not two, three or four finite numbers")
	errOpenRing    = errors.New("a ring does not end where it starts")
	errLonePoint   = errors.New("a line has only one position")
	errUnnamedCRS  = errors.New("its crs member has no code; a type such as geometry(EPSG:4326) or " +
		"geometry(unknown) takes it")
)

type geoJSONWriter struct {
	parser *Parser
	out    []byte
	axes   int
}

func (w *geoJSONWriter) header(shape geometry.Code) {
	extra := [...]geometry.Code{3: geometry.WithZ, 4: geometry.WithZ + geometry.WithM}
	w.out = geometry.AppendHeader(w.out, shape+extra[w.axes])
}

func (w *geoJSONWriter) geometry(object gjson.Result, depth int) error {
	if depth >= geometry.MaxDepth {
		return geometry.ErrTooDeep
	}
	if !object.IsObject() {
		return errNoGeometry
	}
	var name, member string
	var coordinates, geometries gjson.Result
	for key, value := range object.ForEach {
		switch key.Str {
		case "type":
			name = value.Str
		case "coordinates":
			coordinates = value
		case "geometries":
			geometries = value
		case "crs":
			member = value.Raw
		}
	}
	if member != "" {
		if err := w.parser.CheckMember(member); err != nil {
			return err
		}
	}
	if name == geometry.Collection.String() {
		w.header(geometry.Collection)
		return w.list(geometries, func(part gjson.Result) error { return w.geometry(part, depth+1) })
	}
	for shape := geometry.Point; shape < geometry.Collection; shape++ {
		if name == shape.String() {
			return w.shape(shape, coordinates)
		}
	}
	return fmt.Errorf("its type is %.40q, which is not one of GeoJSON's geometries", name)
}

func (w *geoJSONWriter) shape(shape geometry.Code, coordinates gjson.Result) error {
	w.header(shape)
	switch shape {
	case geometry.Point:
		if coordinates.IsArray() && !coordinates.Get("0").Exists() {
			w.out = appendMissing(w.out, w.axes)
			return nil
		}
		return w.position(coordinates)
	case geometry.LineString:
		return w.line(coordinates)
	case geometry.Polygon:
		return w.list(coordinates, w.ring)
	}
	return w.list(coordinates, func(part gjson.Result) error { return w.shape(shape.Part(), part) })
}

// line and ring refuse what makes GEOS, and so geopandas, refuse a whole file.
func (w *geoJSONWriter) line(positions gjson.Result) error {
	at := len(w.out)
	if err := w.list(positions, w.position); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(w.out[at:]) == 1 {
		return errLonePoint
	}
	return nil
}

func (w *geoJSONWriter) ring(positions gjson.Result) error {
	first := len(w.out) + countSize
	if err := w.line(positions); err != nil || len(w.out) == first {
		return err
	}
	last := len(w.out) - w.axes*ordinateSize
	ordinate := func(point, axis int) float64 {
		return math.Float64frombits(binary.LittleEndian.Uint64(w.out[point+axis*ordinateSize:]))
	}
	if ordinate(first, geometry.X) != ordinate(last, geometry.X) ||
		ordinate(first, geometry.Y) != ordinate(last, geometry.Y) {
		return errOpenRing
	}
	return nil
}

// list writes the length of an array, and then its items.
func (w *geoJSONWriter) list(array gjson.Result, item func(gjson.Result) error) error {
	if !array.IsArray() {
		return errCoordinates
	}
	at := len(w.out)
	w.out = appendCount(w.out, 0)
	var n uint32
	for _, value := range array.ForEach {
		if err := item(value); err != nil {
			return err
		}
		n++
	}
	binary.LittleEndian.PutUint32(w.out[at:], n)
	return nil
}

// position has NaN for a height or a measure that is absent or null.
func (w *geoJSONWriter) position(array gjson.Result) error {
	const mostAxes = 4
	if !array.IsArray() {
		return errCoordinates
	}
	n := 0
	for _, value := range array.ForEach {
		switch {
		case value.IsArray():
			return errCoordinates
		case value.Type == gjson.Null && n > geometry.Y:
			value.Num = math.NaN()
		case value.Type != gjson.Number || math.IsInf(value.Num, 0):
			return errPosition
		}
		w.out = appendOrdinate(w.out, value.Num)
		n++
	}
	switch {
	case n <= geometry.Y || n > mostAxes:
		return errPosition
	case n > w.axes:
		w.axes = n
		return errMoreAxes
	}
	w.out = appendMissing(w.out, w.axes-n)
	return nil
}
