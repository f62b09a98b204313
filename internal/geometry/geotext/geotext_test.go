package geotext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strings"
	"testing"

	"github.com/twpayne/go-geom/encoding/ewkb"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/chevron/chevron/internal/geometry"
	"github.com/chevron/chevron/internal/geometry/crs"
)

var canonical = []string{
	"POINT (0.1 -0)", "POINT (5e-324 1.7976931348623157e+308)", "POINT EMPTY", "POINT M EMPTY", "POINT ZM (1 2 3 4)",
	"LINESTRING M (1 2 NaN, 3 4 -Inf)", "POLYGON ((0 0, 1 0, 1 1, 0 0), (0 0, 2 0, 2 2, 0 0))", "POLYGON Z EMPTY",
	"MULTIPOLYGON (((0 0, 1 0, 1 1.5, 0 0)))", "MULTILINESTRING ((1 2, 3 4), (5 6, 7 8))", "MULTIPOINT ((1 2))",
	"MULTIPOINT (EMPTY, (1 NaN))", "MULTILINESTRING (EMPTY, (1 2, 3 4))", "GEOMETRYCOLLECTION Z EMPTY",
	"MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), EMPTY, ((0 0, 2 0, 2 2, 0 0)))",
	"GEOMETRYCOLLECTION (POINT (1 2), GEOMETRYCOLLECTION (LINESTRING EMPTY))",
}

var spellings = map[string]string{
	" srid=4326;point(1 2 3)\n":                                       "POINT Z (1 2 3)",
	"MULTIPOINT(1 2,3 4)":                                             "MULTIPOINT ((1 2), (3 4))",
	`\x0101000020E6100000000000000000F03F0000000000000040`:            "POINT (1 2)",
	`{"type":"Polygon","coordinates":[[[0,0],[1,0,2],[1,1],[-0,0]]]}`: "POLYGON Z ((0 0 NaN, 1 0 2, 1 1 NaN, -0 0 NaN))",
	`{"coordinates":[],"type":"Point"}`:                               "POINT EMPTY",
	`{"type":"LineString","coordinates":[[1,2],[3,4,5]]}`:             "LINESTRING Z (1 2 NaN, 3 4 5)",
	`{"type":"GeometryCollection","geometries":[{"type":"MultiPoint","coordinates":[[1e2,2]]}]}`: "" +
		"GEOMETRYCOLLECTION (MULTIPOINT ((100 2)))",
}

var refusals = map[string]string{
	"POINT (1 2) x":         "not valid WKT",
	"POINT (1 2)\x00x":      "not WKT",
	"POINT (1e999 2)":       "not valid WKT",
	"SRID=3857;POINT (1 2)": "geometry(EPSG:3857)",
	"CIRCULARSTRING EMPTY":  "a CircularString",
	"MULTISURFACE(EMPTY)":   "ST_CurveToLine",
	"TINY":                  "not a point",
	"010C00008000000000":    "a MultiSurface",
	"011100000000000000":    "a Triangle",
	"016300000000000000":    "type 99",
	"0102000000FFFFFFFF":    "cut short",
	"0107000000FFFFFFFF":    "cut short",
	"01020000000000000000":  "bytes after",

	`{"type":"Point","coordinates":[1,null]}`:                                     "position",
	`{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,1]]]}`:                "does not end",
	`{"type":"MultiLineString","coordinates":[[[0,0]]]}`:                          "one position",
	`{"type":"Point","coordinates":[1,2],"crs":{"properties":{"href":"a.prj"}}}`:  "no code",
	`{"type":"Polygon","coordinates":[[1,2]]}`:                                    "nest",
	`{"type":"Point","coordinates":[1,2],"crs":{"properties":{"name":"EPSG:1"}}}`: "EPSG:1",

	strings.Repeat("GEOMETRYCOLLECTION(", 100):                                                     "64 deep",
	strings.Repeat("010700000001000000", 100):                                                      "64 deep",
	strings.Repeat(`{"type":"GeometryCollection","geometries":[`, 100) + strings.Repeat("]}", 100): "64 deep",
}

func parse(text string) ([]byte, error) { return (&Parser{CRS: crs.Default}).Append(nil, []byte(text)) }

func wantWKT(t *testing.T, text, want string) {
	t.Helper()
	value, err := parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if got, err := geometry.AppendWKT(nil, value); err != nil || string(got) != want {
		t.Errorf("%q is printed as %q, %v; want %q", text, got, err, want)
	}
}

func TestSpellings(t *testing.T) {
	for _, text := range canonical {
		wantWKT(t, text, text)
	}
	for text, want := range spellings {
		wantWKT(t, text, want)
	}
}

// The texts are those that ST_AsEWKT of PostGIS 3.6 prints.
func TestEmptyPartsTakeTheAxesOfThePositions(t *testing.T) {
	for _, pair := range [][2]string{
		{"SRID=4326;MULTIPOINT(EMPTY,3 4 5)", "MULTIPOINT Z (EMPTY, (3 4 5))"},
		{"MULTILINESTRING(EMPTY,(0 0 1,1 1 NaN))", "MULTILINESTRING Z (EMPTY, (0 0 1, 1 1 NaN))"},
		{"GEOMETRYCOLLECTION(POINT EMPTY,POINT(1 2 3))", "GEOMETRYCOLLECTION Z (POINT Z EMPTY, POINT Z (1 2 3))"},
		{"GEOMETRYCOLLECTION(POINT(1 2 3 4),POINT EMPTY)", "GEOMETRYCOLLECTION ZM (POINT ZM (1 2 3 4), POINT ZM EMPTY)"},
		{"MULTIPOINTM(EMPTY,1 2 3)", "MULTIPOINT M (EMPTY, (1 2 3))"},
		{"MULTIPOINT(EMPTY,1 2,3 4)", "MULTIPOINT (EMPTY, (1 2), (3 4))"},
	} {
		wantWKT(t, pair[0], pair[1])
	}
	if _, err := parse("MULTIPOINT(EMPTY,1 2 3,1 2)"); err == nil {
		t.Error("positions with different axes are taken")
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func TestWKBIsThatOfGoGeom(t *testing.T) {
	for _, text := range canonical {
		if strings.Contains(text, "EMPTY") || strings.Contains(text, "NaN") {
			continue
		}
		g, err := wkt.Unmarshal(text)
		if err != nil {
			t.Fatal(err)
		}
		want, err := wkb.Marshal(g, binary.LittleEndian)
		if err != nil {
			t.Fatal(err)
		}
		extended, err := ewkb.Marshal(g, binary.BigEndian)
		if err != nil {
			t.Fatal(err)
		}
		for _, spelled := range []string{text, string(extended), hex.EncodeToString(extended)} {
			if got, err := parse(spelled); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%q gives %x, %v; want %x", spelled, got, err, want)
			}
		}
	}
}

// FuzzAppend holds that whatever is taken is WKB which can be printed and measured, and stays as it is.
func FuzzAppend(f *testing.F) {
	for _, text := range canonical {
		value, _ := parse(text)
		f.Add(text)
		f.Add(string(value))
	}
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if plain, ok := appendPlainWKT(nil, []byte(text)); ok {
			if want, err := appendWKT(nil, []byte(text)); err != nil || !bytes.Equal(plain, want) {
				t.Fatalf("the fast path gives %x, and go-geom %x, %v", plain, want, err)
			}
		}
		value, err := parse(text)
		if err != nil {
			return
		}
		if again, err := parse(string(value)); err != nil || !bytes.Equal(again, value) {
			t.Fatalf("%x becomes %x, %v", value, again, err)
		}
		if _, err := geometry.AppendWKT(nil, value); err != nil {
			t.Fatal(err)
		}
		extent := geometry.NewExtent()
		if err := extent.Add(value); err != nil {
			t.Fatal(err)
		}
		_, err = geometry.EachPoint(value, func(point [4]float64) {
			for axis, v := range point {
				if isInside := v >= extent.Min[axis] && v <= extent.Max[axis]; !isInside && !math.IsNaN(v) {
					t.Fatalf("%v is outside %v", point, extent)
				}
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

// BenchmarkAgainstGoGeom measures what is done here in place of the library.
func BenchmarkAgainstGoGeom(b *testing.B) {
	for shape, text := range map[string]string{
		"point":   "POINT (-73.9857281 40.7484405)",
		"polygon": "POLYGON ((" + strings.Repeat("-73.9857281 40.7484405, ", 99) + "-73.9857281 40.7484405))",
	} {
		spelled := []byte(text)
		value, err := parse(text)
		if err != nil {
			b.Fatal(err)
		}
		parser := Parser{CRS: crs.Default}
		extent := geometry.NewExtent()
		out := make([]byte, 0, len(value))
		run := func(name string, work func() error) {
			b.Run(shape+"/"+name, func(b *testing.B) {
				for b.Loop() {
					if err := work(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		run("parse/ours", func() error {
			_, err := parser.Append(out, spelled)
			return err
		})
		run("parse/go-geom", func() error {
			_, err := wkt.Unmarshal(text)
			return err
		})
		run("measure/ours", func() error { return extent.Add(value) })
		run("measure/go-geom", func() error {
			g, err := wkb.Unmarshal(value)
			if err == nil {
				g.Bounds()
			}
			return err
		})
	}
}
