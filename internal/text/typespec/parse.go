package typespec

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/variants"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// MaxDepth is how deeply types may nest, counting the record itself, whatever the limit on values.
const MaxDepth = 2000

// Parse reads a type, such as decimal(12,2) or list<int32>, or a date layout, such as %d.%m.%y.
func Parse(text string) (*Spec, error) {
	if isLayout := strings.Contains(text, "%") && !strings.Contains(text, `"`); isLayout {
		return parseLayout(text)
	}
	const depth = 2 // a column is inside the record
	p := parser{rest: text}
	spec := p.spec(depth)
	p.skip()
	switch {
	case strings.HasPrefix(p.rest, ",") && strings.Contains(p.rest, "="):
		p.fail("unexpected %q after the type; repeat %w for each column", p.rest, setting.Type)
	case p.rest != "":
		p.fail("unexpected %q after the type", p.rest)
	}
	return spec, p.err
}

// parseLayout reads a layout that stands alone. Its directives decide between a date and a timestamp.
func parseLayout(text string) (*Spec, error) {
	layout, err := values.NewLayout(text)
	if err != nil {
		return nil, err
	}
	if !layout.HasClock() {
		return &Spec{Type: arrow.FixedWidthTypes.Date32, Layout: layout}, nil
	}
	timestamp := &arrow.TimestampType{Unit: arrow.Microsecond}
	if layout.HasZone() {
		timestamp.TimeZone = "UTC"
	}
	return &Spec{Type: timestamp, Layout: layout}, nil
}

// ParseFile reads lines of "name: type", and returns them as the fields of a struct. A # starts a comment.
func ParseFile(text string) (*Spec, error) {
	p := parser{rest: strings.TrimPrefix(text, "\ufeff")}
	root := p.fields(1)
	if p.rest != "" {
		p.fail("unexpected >")
	}
	if p.err != nil {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:len(text)-p.failedAt], "\n"), p.err)
	}
	return root, nil
}

// A parser reads by recursive descent. It keeps its first error and then finds no more text, so its methods need not
// check for errors between tokens.
type parser struct {
	rest     string
	err      error
	failedAt int // bytes before the end
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
		p.failedAt = len(p.rest)
		p.rest = ""
	}
}

// skip passes spaces, line ends and comments.
func (p *parser) skip() {
	for p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace); strings.HasPrefix(p.rest, "#"); {
		p.until("\r\n")
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
	}
}

// take consumes a token if it comes next on this line.
func (p *parser) take(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), token)
	return ok
}

func (p *parser) expect(token string) {
	p.skip()
	if !p.take(token) {
		p.fail("expected %q", token)
	}
}

// until consumes the text before the first of some characters, and returns it without the spaces around it.
func (p *parser) until(stops string) string {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(text)
}

func (p *parser) word() string {
	p.rest = strings.TrimLeft(p.rest, " \t")
	return strings.ToLower(p.until(" \t\r\n,:<>()[]#\""))
}

func (p *parser) quoted() string {
	p.skip()
	literal, err := strconv.QuotedPrefix(p.rest)
	text, unquoteErr := strconv.Unquote(literal)
	if errors.Join(err, unquoteErr) != nil {
		p.fail("expected text in double quotes")
		return ""
	}
	p.rest = p.rest[len(literal):]
	return text
}

// fields reads the fields of a struct, up to its closing > or the end of the text.
func (p *parser) fields(depth int) *Spec {
	spec := &Spec{}
	seen := map[string]bool{}
	p.skip()
	for p.rest != "" && p.rest[0] != '>' {
		var name string
		if p.rest[0] == '"' {
			name = p.quoted()
		} else {
			name = p.until(":\r\n")
		}
		if !p.take(":") {
			p.fail("expected a colon and a type after %q", name)
		} else if seen[name] {
			p.fail("%q is listed twice", name)
		}
		f := p.spec(depth + 1)
		f.Name = name
		seen[name] = true
		spec.Fields = append(spec.Fields, f)
		p.take(",")
		p.skip()
	}
	if len(spec.Fields) == 0 {
		p.fail("expected a name, a colon and a type")
	}
	fields := make([]arrow.Field, len(spec.Fields))
	for i, f := range spec.Fields {
		fields[i] = variants.NewField(f.Name, f.Type)
	}
	spec.Type = arrow.StructOf(fields...)
	return spec
}

// listSuffix matches how SQL makes a list of the type before it: [], or [3] for a fixed size.
var listSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(\d*)\]`) })

// spec reads one type, which is nested so deep.
func (p *parser) spec(depth int) *Spec {
	spec := p.namedSpec(depth)
	findSuffix := listSuffix().FindStringSubmatch
	for suffix := findSuffix(p.rest); suffix != nil; suffix = findSuffix(p.rest) {
		p.take(suffix[0])
		depth++
		if depth > MaxDepth {
			p.fail("types nest more than %d deep", MaxDepth)
		}
		element := ListElement(spec.Type)
		spec = &Spec{Item: spec, Type: arrow.ListOfField(element)}
		if size := suffix[1]; size != "" {
			spec.Type = arrow.FixedSizeListOfField(int32(p.number(size, 1, maxFixedSize)), element)
		}
	}
	return spec
}

// namedSpec reads a type's name and its arguments.
func (p *parser) namedSpec(depth int) *Spec {
	name := p.word()
	if !p.take("<") {
		return p.scalar(name)
	}
	if depth > MaxDepth {
		p.fail("types nest more than %d deep", MaxDepth)
	}
	closing := ">"
	defer func() { p.expect(closing) }()
	p.skip()
	switch name {
	case "struct":
		return p.fields(depth)
	case "list", "large_list", "fixed_size_list":
		if !p.take("item:") { // pyarrow prints a name before the type of a list's items
			p.take("element:")
		}
		item := p.spec(depth + 1)
		element := ListElement(item.Type)
		spec := &Spec{Item: item, Type: arrow.ListOfField(element)}
		switch name {
		case "large_list":
			spec.Type = arrow.LargeListOfField(element)
		case "fixed_size_list":
			if p.take(">[") { // pyarrow prints the size last
				closing = "]"
			} else {
				p.expect(",")
			}
			spec.Type = arrow.FixedSizeListOfField(int32(p.number(p.word(), 1, maxFixedSize)), element)
		}
		return spec
	case "map":
		if key := p.scalar(p.word()); key.Type.ID() != arrow.STRING {
			p.fail("a map's keys are of type string")
		}
		p.expect(",")
		item := p.spec(depth + 1)
		return &Spec{Item: item, Type: MapOf(item.Type)}
	case "dictionary":
		index := p.scalar(p.word()).Type
		p.expect(",")
		if !arrow.IsInteger(index.ID()) || p.scalar(p.word()).Type.ID() != arrow.STRING {
			p.fail("a dictionary is written as dictionary<int32, string>")
		}
		return &Spec{Type: &arrow.DictionaryType{IndexType: index, ValueType: arrow.BinaryTypes.String}}
	}
	p.fail("%q takes no <>; struct, list, large_list, fixed_size_list, map and dictionary do", name)
	return &Spec{Type: arrow.Null}
}

func (p *parser) number(text string, least, most int) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		p.fail("%q is not a number from %d to %d", text, least, most)
		return least
	}
	return n
}
