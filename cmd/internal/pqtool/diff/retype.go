package diff

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/geoarrow"
	"github.com/chevron/chevron/internal/text/typespec"
)

// typesToSuit returns the types that text must be read with where the inferred ones would hide what it says: 1.10 is
// not 1.1 if the other side holds strings. Unless exact is set, it gives only types that any value fits.
func (s *source) typesToSuit(side int, rows *match, exact bool) map[string]string {
	if !s.isText || s.options.Text.Schema != "" {
		return nil
	}
	exact = exact && s.options.Text.Rejects == "" // or else a misfit would be set aside
	types := map[string]string{}
	var visit func(m *match, isNamed bool)
	visit = func(m *match, isNamed bool) {
		path := s.originOf(m.path)
		if spelled := m.typeToSuit(side, exact); spelled != "" && isNamed && !s.isTypedByUser(path) {
			types[colpath.Format(path...)] = s.beforeExploding(path, spelled)
			return
		}
		if m.classes[sideA] != m.classes[sideB] && m.classes[side] != classStruct {
			return
		}
		for _, child := range m.children {
			// Only the fields of structs have paths of their own. typeToSuit has seen the other children.
			visit(child.match, m.classes[side] == classStruct)
		}
	}
	visit(rows, false)
	return types
}

// originOf returns what a path was before flattening.
func (s *source) originOf(path []string) []string {
	if len(path) == 0 || s.origins[path[0]] == nil {
		return path
	}
	return slices.Concat(s.origins[path[0]], path[1:])
}

// beforeExploding returns the type that a path needs in the text, to have the spelled one in the rows.
func (s *source) beforeExploding(path []string, spelled string) string {
	for _, text := range s.options.Reshape.Explode {
		if exploded, err := colpath.Resolve(text, path[:1]); err == nil && slices.Equal(exploded, path) {
			spelled = wrap("list<", spelled)
		}
	}
	return spelled
}

// isTypedByUser reports whether the options decide the type of a path, or of something around it.
func (s *source) isTypedByUser(path []string) bool {
	for text := range s.options.Reshape.Types {
		given, err := colpath.Resolve(text, path[:1])
		shared := min(len(given), len(path))
		if err == nil && slices.Equal(given[:shared], path[:shared]) {
			return true
		}
	}
	return slices.ContainsFunc(s.options.Reshape.Set, func(assignment string) bool {
		name, _, _ := colpath.CutAssignment(assignment)
		return strings.Trim(name, `" `) == path[0]
	})
}

// typeToSuit spells the type that a side's text is better read as, or returns "" if the inferred one serves.
func (m *match) typeToSuit(side int, exact bool) string {
	own := m.classes[side]
	other := m.classes[opposite(side)]
	otherType := m.types[opposite(side)]
	switch {
	case own == classNull || other == classNull:
		return ""
	case geoarrow.Is(m.types[side]):
		return ""
	case geoarrow.Is(otherType) && exact:
		return geometryToSuit(otherType.(*geoarrow.Type))
	case isJSON(m.types[side]):
		return ""
	case isJSON(otherType) && (exact || m.keepsTokens), m.keepsTokens && (own == classText || other == classText):
		return "json"
	case own == classList && other == classList:
		return wrap("list<", m.children[0].typeToSuit(side, exact))
	case own == classMap && other == classMap:
		return wrap("map<string, ", m.children[1].typeToSuit(side, exact))
	case own == classMap && other == classStruct:
		suitsAsString := func(c child) bool { return c.typeToSuit(side, false) == "string" }
		if slices.ContainsFunc(m.children, suitsAsString) {
			return "map<string, string>"
		}
	case own == classStruct && other == classMap:
		// A struct cannot tell a key that is missing from one that is null.
		item := valueType(otherType.(*arrow.MapType).ItemType())
		if isJSON(item) {
			return "map<string, json>"
		}
		if !classOf(item).isNested() {
			return "map<string, string>"
		}
	case m.types[side].ID() == arrow.FLOAT64 && arrow.IsDecimal(otherType.ID()):
		if exact {
			return typespec.Name(otherType)
		}
		return "string" // a double would lose the digits that the decimal lacks
	case own != other && own != classText && !own.isNested() && !other.isNested() && !m.isTakenForUTC(side):
		return "string"
	}
	return ""
}

func wrap(opening, item string) string {
	if item == "" {
		return ""
	}
	return opening + item + ">"
}
