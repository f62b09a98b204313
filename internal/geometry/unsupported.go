package geometry

import (
	"fmt"
	"strings"
)

const supported = "points, lines, polygons and their collections are supported"

// otherShapes are the curves and surfaces that databases export, by their codes in WKB.
var otherShapes = [...]string{
	8: "CircularString", 9: "CompoundCurve", 10: "CurvePolygon", 11: "MultiCurve", 12: "MultiSurface",
	15: "PolyhedralSurface", 16: "TIN", 17: "Triangle",
}

// refuse returns the error for a code that is not known.
func refuse(code Code) error {
	const lastCurved = 12
	shape := code.Shape()
	switch {
	case code < 0 || code >= 4*WithZ || int(shape) >= len(otherShapes) || otherShapes[shape] == "":
		return fmt.Errorf("the WKB has type %d; %s", code, supported)
	case shape <= lastCurved:
		return fmt.Errorf("it is a %s; %s, and PostGIS's ST_CurveToLine makes those", otherShapes[shape], supported)
	}
	return fmt.Errorf("it is a %s; %s", otherShapes[shape], supported)
}

// RefuseByName returns an error if WKT in upper case is that of a curve or a surface.
func RefuseByName(text string) error {
	for code, name := range otherShapes {
		rest, found := strings.CutPrefix(text, strings.ToUpper(name))
		if name != "" && found && strings.IndexAny(rest, " (M") == 0 {
			return refuse(Code(code))
		}
	}
	return nil
}
