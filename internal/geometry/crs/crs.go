// Package crs names coordinate reference systems. A CRS is held as Parquet spells it: an authority's code such as
// EPSG:3857, srid:N, a whole PROJJSON definition, or any other text that a writer chose.
package crs

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

const (
	// Default is longitude and latitude on WGS 84.
	Default = "OGC:CRS84"
	// SRIDPrefix starts a number that means something only to the database that it came from.
	SRIDPrefix = "srid:"
	// KeyPrefix starts the key of the footer's entry that has the definition.
	KeyPrefix = "projjson:"
	// Unknown stands for no CRS.
	Unknown = SRIDPrefix + "0"
)

// Parse reads a CRS as users and GeoJSON files name it. A bare number is EPSG's, as it is in PostGIS.
func Parse(text string) (string, error) {
	if IsDefinition(text) {
		return text, nil
	}
	name := strings.ToUpper(text)
	if name == "UNKNOWN" || name == "0" {
		return Unknown, nil
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '/' })
	switch last := len(parts) - 1; {
	case isNumber(name):
		parts = []string{"EPSG", name}
	case strings.HasPrefix(name, "URN:OGC:DEF:CRS:") && last > 4: // a version may stand before the code
		parts = []string{parts[4], parts[last]}
	case strings.Contains(name, "OPENGIS.NET/DEF/CRS/"):
		parts = []string{parts[last-2], parts[last]}
	}
	switch {
	case len(parts) != 2 || !isWord(parts[0]) || !isWord(parts[1]) || parts[0] == "PROJJSON":
	case parts[0] != "SRID":
		return parts[0] + ":" + parts[1], nil
	case isNumber(parts[1]):
		return SRIDPrefix + parts[1], nil
	}
	return "", fmt.Errorf("%.60q is not a CRS; give a code such as EPSG:3857, a PROJJSON object, or unknown", text)
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil
}

func isWord(text string) bool {
	return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-") == ""
}

// IsDefinition reports whether a CRS is spelled as a JSON object.
func IsDefinition(crs string) bool { return strings.HasPrefix(crs, "{") && json.Valid([]byte(crs)) }

// Code returns a definition's code if it has one, and otherwise the CRS as it is.
func Code(crs string) string {
	var definition struct {
		ID *struct {
			Authority string
			Code      json.RawMessage
		}
	}
	if json.Unmarshal([]byte(crs), &definition) != nil || definition.ID == nil {
		return crs
	}
	return definition.ID.Authority + ":" + strings.Trim(string(definition.ID.Code), `"`)
}

// Agree reports whether two spellings may well be of one CRS. An SRID is taken for the code with its number.
func Agree(a, b string) bool {
	a = plainCode(a)
	b = plainCode(b)
	if !strings.HasPrefix(a, SRIDPrefix) && !strings.HasPrefix(b, SRIDPrefix) {
		return a == b
	}
	_, numberA, _ := strings.Cut(a, ":")
	_, numberB, _ := strings.Cut(b, ":")
	return numberA == numberB
}

// plainCode gives the default its number. The two differ only in the order of their axes, which the formats fix.
func plainCode(crs string) string {
	code := Code(crs)
	if code == Default {
		return "EPSG:4326"
	}
	return code
}

// Describe names a CRS in a message.
func Describe(crs string) string {
	switch code := Code(crs); {
	case code == Unknown:
		return "an unknown CRS"
	case IsDefinition(code):
		return "a CRS that has no code"
	case strings.ContainsFunc(code, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Sprintf("%.60q", code)
	default:
		return code
	}
}
