package crs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// GeoParquet takes a CRS only as a whole PROJJSON definition, and the registry of those is megabytes. This file defines
// the most used. The parameters are those of the EPSG Dataset, which IOGP owns.

type ellipsoid struct {
	Name              string  `json:"name"`
	SemiMajorAxis     float64 `json:"semi_major_axis"`
	InverseFlattening float64 `json:"inverse_flattening"`
}

// A geographic CRS is latitude and longitude on a datum.
type geographic struct {
	code        int
	name, datum string
	ellipsoid   ellipsoid
}

var (
	wgs84  = ellipsoid{"WGS 84", 6378137, 298.257223563}
	grs80  = ellipsoid{"GRS 1980", 6378137, 298.257222101}
	bessel = ellipsoid{"Bessel 1841", 6377397.155, 299.1528128}
)

var geographics = []geographic{
	{4326, "WGS 84", "World Geodetic System 1984", wgs84},
	{4167, "NZGD2000", "New Zealand Geodetic Datum 2000", grs80},
	{4171, "RGF93 v1", "Reseau Geodesique Francais 1993 v1", grs80},
	{4258, "ETRS89", "European Terrestrial Reference System 1989", grs80},
	{4269, "NAD83", "North American Datum 1983", grs80},
	{4277, "OSGB36", "Ordnance Survey of Great Britain 1936", ellipsoid{"Airy 1830", 6377563.396, 299.3249646}},
	{4283, "GDA94", "Geocentric Datum of Australia 1994", grs80},
	{4289, "Amersfoort", "Amersfoort", bessel},
	{4150, "CH1903+", "CH1903+", bessel},
	{4490, "China Geodetic Coordinate System 2000", "China 2000", ellipsoid{"CGCS2000", 6378137, 298.257222101}},
	{4619, "SWEREF99", "SWEREF99", grs80},
	{4674, "SIRGAS 2000", "Sistema de Referencia Geocentrico para las AmericaS 2000", grs80},
	{6668, "JGD2011", "Japanese Geodetic Datum 2011", grs80},
	{7844, "GDA2020", "Geocentric Datum of Australia 2020", grs80},
}

// A term is a method or a parameter in the registry.
type term struct {
	code       int
	name, unit string
}

// A method is a kind of projection.
type method struct {
	term
	parameters []term
}

const degree, metre, unity = "degree", "metre", "unity"

var (
	latitude  = term{8801, "Latitude of natural origin", degree}
	longitude = term{8802, "Longitude of natural origin", degree}
	easting   = term{8806, "False easting", metre}
	northing  = term{8807, "False northing", metre}

	unscaled = []term{latitude, longitude, easting, northing}
	scaled   = []term{latitude, longitude, {8805, "Scale factor at natural origin", unity}, easting, northing}
	conic    = []term{
		{8821, "Latitude of false origin", degree}, {8822, "Longitude of false origin", degree},
		{8823, "Latitude of 1st standard parallel", degree}, {8824, "Latitude of 2nd standard parallel", degree},
		{8826, "Easting at false origin", metre}, {8827, "Northing at false origin", metre},
	}
	oblique = []term{
		{8811, "Latitude of projection centre", degree}, {8812, "Longitude of projection centre", degree},
		{8813, "Azimuth at projection centre", degree}, {8814, "Angle from Rectified to Skew Grid", degree},
		{8815, "Scale factor at projection centre", unity},
		{8816, "Easting at projection centre", metre}, {8817, "Northing at projection centre", metre},
	}

	pseudoMercator = method{term{1024, "Popular Visualisation Pseudo Mercator", ""}, unscaled}
	lambertConic   = method{term{9802, "Lambert Conic Conformal (2SP)", ""}, conic}
	mercator       = method{term{9804, "Mercator (variant A)", ""}, scaled}
	transverse     = method{term{9807, "Transverse Mercator", ""}, scaled}
	stereographic  = method{term{9809, "Oblique Stereographic", ""}, scaled}
	hotine         = method{term{9815, "Hotine Oblique Mercator (variant B)", ""}, oblique}
	azimuthal      = method{term{9820, "Lambert Azimuthal Equal Area", ""}, unscaled}
	albers         = method{term{9822, "Albers Equal Area", ""}, conic}
)

// A projected CRS is a grid in metres.
type projected struct {
	code, base int
	name       string // after that of the base
	method     *method
	values     []float64
}

var projections = []projected{
	{2056, 4150, "LV95", &hotine, []float64{46.9524055555556, 7.43958333333333, 90, 90, 1, 2600000, 1200000}},
	{2154, 4171, "Lambert-93", &lambertConic, []float64{46.5, 3, 49, 44, 700000, 6600000}},
	{2193, 4167, "New Zealand Transverse Mercator 2000", &transverse, []float64{0, 173, 0.9996, 1600000, 1e7}},
	{3005, 4269, "BC Albers", &albers, []float64{45, -126, 50, 58.5, 1000000, 0}},
	{3006, 4619, "TM", &transverse, []float64{0, 15, 0.9996, 500000, 0}},
	{3035, 4258, "LAEA Europe", &azimuthal, []float64{52, 10, 4321000, 3210000}},
	{3310, 4269, "California Albers", &albers, []float64{0, -120, 34, 40.5, 0, -4000000}},
	{3395, 4326, "World Mercator", &mercator, []float64{0, 0, 1, 0, 0}},
	{3577, 4283, "Australian Albers", &albers, []float64{0, 132, -18, -36, 0, 0}},
	{3857, 4326, "Pseudo-Mercator", &pseudoMercator, []float64{0, 0, 0, 0}},
	{3978, 4269, "Canada Atlas Lambert", &lambertConic, []float64{49, -95, 49, 77, 0, 0}},
	{5070, 4269, "Conus Albers", &albers, []float64{23, -96, 29.5, 45.5, 0, 0}},
	{27700, 4277, "British National Grid", &transverse, []float64{49, -2, 0.9996012717, 400000, -100000}},
	{28992, 4289, "RD New", &stereographic, []float64{52.1561605555556, 5.38763888888889, 0.9999079, 155000, 463000}},
}

// northFirst lists the grids that the registry gives with their northing first.
var northFirst = []int{2193, 3006, 3035}

// zones are the runs of codes that end in the number of a UTM zone.
var zones = []struct {
	offset, first, last, base int
	name                      string
	northing                  float64
}{
	{32600, 1, 60, 4326, "UTM zone %dN", 0},
	{32700, 1, 60, 4326, "UTM zone %dS", 1e7},
	{25800, 28, 37, 4258, "UTM zone %dN", 0},
	{26900, 1, 23, 4269, "UTM zone %dN", 0},
	{31960, 17, 25, 4674, "UTM zone %dS", 1e7},
	{28300, 48, 58, 4283, "MGA zone %d", 1e7},
	{7800, 46, 59, 7844, "MGA zone %d", 1e7},
}

type object = map[string]any

// Definition returns a CRS as PROJJSON, or "" if it has only a name that is not defined here.
func Definition(crs string) string {
	if IsDefinition(crs) {
		return crs
	}
	number, isEPSG := strings.CutPrefix(crs, "EPSG:")
	code, err := strconv.Atoi(number)
	if !isEPSG || err != nil {
		return ""
	}
	definition := defineGeographic(code)
	if p, found := findProjected(code); found {
		definition = p.define()
	}
	if definition == nil {
		return ""
	}
	definition["$schema"] = "https://proj.org/schemas/v0.7/projjson.schema.json"
	text, _ := json.Marshal(definition) // it holds only text and finite numbers
	return string(text)
}

func idOf(code int) object { return object{"authority": "EPSG", "code": code} }

func axis(name, abbreviation, direction, unit string) object {
	return object{"name": name, "abbreviation": abbreviation, "direction": direction, "unit": unit}
}

func defineGeographic(code int) object {
	i := slices.IndexFunc(geographics, func(g geographic) bool { return g.code == code })
	if i < 0 {
		return nil
	}
	g := geographics[i]
	axes := []object{axis("Geodetic latitude", "Lat", "north", degree), axis("Geodetic longitude", "Lon", "east", degree)}
	return object{
		"type": "GeographicCRS", "name": g.name, "id": idOf(code),
		"datum":             object{"type": "GeodeticReferenceFrame", "name": g.datum, "ellipsoid": g.ellipsoid},
		"coordinate_system": object{"subtype": "ellipsoidal", "axis": axes},
	}
}

func findProjected(code int) (projected, bool) {
	for _, p := range projections {
		if p.code == code {
			return p, true
		}
	}
	for _, run := range zones {
		if zone := code - run.offset; zone >= run.first && zone <= run.last {
			values := []float64{0, float64(6*zone - 183), 0.9996, 500000, run.northing}
			return projected{code, run.base, fmt.Sprintf(run.name, zone), &transverse, values}, true
		}
	}
	return projected{}, false
}

func (p projected) define() object {
	var parameters []object
	for i, t := range p.method.parameters {
		parameters = append(parameters, object{"name": t.name, "value": p.values[i], "unit": t.unit, "id": idOf(t.code)})
	}
	axes := []object{axis("Easting", "E", "east", metre), axis("Northing", "N", "north", metre)}
	if slices.Contains(northFirst, p.code) {
		slices.Reverse(axes)
	}
	base := defineGeographic(p.base)
	method := object{"name": p.method.name, "id": idOf(p.method.code)}
	return object{
		"type": "ProjectedCRS", "name": fmt.Sprintf("%s / %s", base["name"], p.name), "id": idOf(p.code),
		"base_crs":          base,
		"conversion":        object{"name": p.name, "method": method, "parameters": parameters},
		"coordinate_system": object{"subtype": "Cartesian", "axis": axes},
	}
}
