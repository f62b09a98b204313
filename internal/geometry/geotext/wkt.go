package geotext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/chevron/chevron/internal/geometry"
)

// appendWKT reads well-known text through go-geom, which has no limit on depth and knows only finite numbers.
func appendWKT(dst, text []byte) ([]byte, error) {
	finite, others, err := prepareWKT(text)
	if err != nil {
		return nil, err
	}
	g, err := unmarshalWKT(withImpliedAxes(finite))
	if err != nil {
		return nil, err
	}
	w := wkbWriter{out: dst, others: others}
	w.geometry(g)
	return w.out, nil
}

// prepareWKT checks the depth, and puts a zero for each NaN or infinity. It returns those by their places among the
// numbers.
func prepareWKT(text []byte) (finite string, others map[int]float64, err error) {
	const partDepth = 2 // of the rings in a multi-polygon, beyond its own bracket
	var replaced []byte
	var depth, numbers, copied int
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '(':
			depth++
			if depth > geometry.MaxDepth-partDepth {
				return "", nil, geometry.ErrTooDeep
			}
			continue
		case c == ')':
			depth--
			continue
		case c == 0: // which go-geom takes for the end
			return "", nil, errNoGeometry
		case endsWord(c):
			continue
		}
		start := i
		for i+1 < len(text) && !endsWord(text[i+1]) {
			i++
		}
		if text[i] <= '9' && text[start] <= '9' {
			numbers++
		} else if v, found := notFinite(text[start : i+1]); found {
			if others == nil {
				others = map[int]float64{}
			}
			others[numbers] = v
			numbers++
			replaced = append(append(replaced, text[copied:start]...), '0')
			copied = i + 1
		}
	}
	return string(replaced) + string(text[copied:]), others, nil
}

// withImpliedAxes names the axes after each shape, if the text has an empty part and only its positions show a Z.
// PostGIS's extended WKT is written so, and go-geom would take the empty part for one of two axes.
func withImpliedAxes(text string) string {
	if !strings.Contains(text, "EMPTY") {
		return text
	}
	var shapeEnds []int
	ordinates := 0 // of the first position
	isCounted := false
	for i := 0; i < len(text); i++ {
		if endsWord(text[i]) {
			isCounted = isCounted || ordinates > 0 && text[i] > ' '
			continue
		}
		start := i
		for i+1 < len(text) && !endsWord(text[i+1]) {
			i++
		}
		switch word := text[start : i+1]; {
		case word == "EMPTY":
		case strings.ContainsAny(word[len(word)-1:], "ZMzm"): // the axes are named already
			return text
		case word[0] > '9':
			shapeEnds = append(shapeEnds, i+1)
		case !isCounted:
			ordinates++
		}
	}
	var axes string
	switch ordinates {
	case 3:
		axes = " Z"
	case 4:
		axes = " ZM"
	default:
		return text
	}
	var named strings.Builder
	copied := 0
	for _, end := range shapeEnds {
		named.WriteString(text[copied:end])
		named.WriteString(axes)
		copied = end
	}
	named.WriteString(text[copied:])
	return named.String()
}

func endsWord(c byte) bool { return c <= ' ' || c == ',' || c == '(' || c == ')' }

func notFinite(word []byte) (v float64, found bool) {
	unsigned, isNegative := bytes.CutPrefix(word, []byte("-"))
	switch {
	case bytes.EqualFold(unsigned, []byte("NaN")):
		return math.NaN(), true
	case !bytes.EqualFold(unsigned, []byte("Inf")) && !bytes.EqualFold(unsigned, []byte("Infinity")):
		return 0, false
	case isNegative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

func unmarshalWKT(text string) (g geom.T, err error) {
	defer func() {
		if recover() != nil { // go-geom asserts what some wrong text makes false
			err = errors.New("it is not valid WKT")
		}
	}()
	g, err = wkt.Unmarshal(text)
	if err == nil {
		return g, nil
	}
	word := strings.ToUpper(strings.TrimSpace(text))
	if err := geometry.RefuseByName(word); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(word, "MULTI") &&
		!strings.HasPrefix(word, "PO") && !strings.HasPrefix(word, "LINE") && !strings.HasPrefix(word, "GEOM") {
		return nil, errors.New("it is not a point, a line, a polygon or a collection in WKT, WKB or GeoJSON")
	}
	// The library goes on to quote the text, and counts lines within it.
	reason, _, _ := strings.Cut(err.Error(), " at line ")
	return nil, fmt.Errorf("it is not valid WKT: %s", strings.TrimPrefix(reason, "syntax error: "))
}

// A wkbWriter encodes what go-geom has parsed.
type wkbWriter struct {
	out     []byte
	others  map[int]float64 // see prepareWKT
	numbers int
}

func axesOf(layout geom.Layout) geometry.Code {
	switch layout {
	case geom.XYZ:
		return geometry.WithZ
	case geom.XYM:
		return geometry.WithM
	case geom.XYZM:
		return geometry.WithZ + geometry.WithM
	}
	return 0
}

func (w *wkbWriter) geometry(g geom.T) {
	axes := axesOf(g.Layout())
	stride := cmp.Or(g.Stride(), 2)
	begin := func(shape geometry.Code, n int) { w.out = appendCount(geometry.AppendHeader(w.out, shape+axes), n) }
	switch g := g.(type) {
	case *geom.Point:
		w.out = geometry.AppendHeader(w.out, geometry.Point+axes)
		w.ordinates(g.FlatCoords())
		w.out = appendMissing(w.out, stride-len(g.FlatCoords()))
	case *geom.LineString:
		begin(geometry.LineString, len(g.FlatCoords())/stride)
		w.ordinates(g.FlatCoords())
	case *geom.Polygon:
		begin(geometry.Polygon, len(g.Ends()))
		start := 0
		for _, end := range g.Ends() {
			w.out = appendCount(w.out, (end-start)/stride)
			w.ordinates(g.FlatCoords()[start:end])
			start = end
		}
	case *geom.MultiPoint:
		begin(geometry.MultiPoint, g.NumPoints())
		writeParts(w, g.NumPoints(), g.Point)
	case *geom.MultiLineString:
		begin(geometry.MultiLineString, g.NumLineStrings())
		writeParts(w, g.NumLineStrings(), g.LineString)
	case *geom.MultiPolygon:
		begin(geometry.MultiPolygon, g.NumPolygons())
		w.polygons(g)
	case *geom.GeometryCollection:
		begin(geometry.Collection, g.NumGeoms())
		writeParts(w, g.NumGeoms(), g.Geom)
	}
}

func writeParts[T geom.T](w *wkbWriter, n int, part func(int) T) {
	for i := range n {
		w.geometry(part(i))
	}
}

// polygons does not ask for each polygon, which would search back through the empty ones before it.
func (w *wkbWriter) polygons(g *geom.MultiPolygon) {
	start := 0
	for _, ends := range g.Endss() {
		w.out = appendCount(geometry.AppendHeader(w.out, geometry.Polygon+axesOf(g.Layout())), len(ends))
		for _, end := range ends {
			w.out = appendCount(w.out, (end-start)/g.Stride())
			w.ordinates(g.FlatCoords()[start:end])
			start = end
		}
	}
}

func (w *wkbWriter) ordinates(values []float64) {
	for _, v := range values {
		if other, found := w.others[w.numbers]; found {
			v = other
		}
		w.numbers++
		w.out = appendOrdinate(w.out, v)
	}
}
