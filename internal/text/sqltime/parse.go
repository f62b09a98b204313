package sqltime

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chevron/chevron/internal/columnar/calendar"
	"github.com/chevron/chevron/internal/text/values"
)

// A Parser reads text by the first of its layouts that fits. Several goroutines may use it.
type Parser struct {
	// Instants says whether a layout has an offset or a zone.
	Instants bool
	// Nanos says whether Parse counts nanoseconds, and not microseconds. Instants never do.
	Nanos bool

	layouts []values.SQLLayout
	mutex   sync.RWMutex
	zones   map[string]*time.Location // nil for a name that no zone has
}

// maxZoneNames bounds the names that a parser remembers. The database has about 600.
const maxZoneNames = 4096

// NewParser compiles layouts.
func NewParser(layouts []string) (*Parser, error) {
	if len(layouts) == 0 {
		return nil, errors.New("the list of layouts is empty")
	}
	p := &Parser{zones: map[string]*time.Location{}}
	for _, text := range shortYearsFirst(layouts) {
		layout, err := values.NewSQLLayout(text)
		if err != nil {
			return nil, err
		}
		p.layouts = append(p.layouts, layout)
		p.Instants = p.Instants || layout.HasZone()
		p.Nanos = p.Nanos || layout.HasNanos()
	}
	p.Nanos = p.Nanos && !p.Instants
	return p, nil
}

// shortYearsFirst puts a layout with %y before one that differs only in having %Y, which would take 20 for the year 20.
func shortYearsFirst(layouts []string) (ordered []string) {
	for _, layout := range layouts {
		if short := strings.ReplaceAll(layout, "%Y", "%y"); short != layout && slices.Contains(layouts, short) {
			ordered = append(ordered, short)
		}
		ordered = append(ordered, layout)
	}
	return ordered
}

// Parse returns the ticks since 1970.
func (p *Parser) Parse(text []byte) (ticks int64, ok bool) {
	for _, layout := range p.layouts {
		t, name, ok := layout.Parse(text)
		if !ok {
			continue
		}
		if len(name) > 0 && !bytes.EqualFold(name, []byte("UTC")) {
			zone := p.zone(name)
			if zone == nil {
				continue
			}
			if !t.Traits.Has(values.Zoned) {
				t.Seconds = calendar.Instant(zone, t.Seconds)
			}
		}
		if !p.Nanos {
			return t.Seconds*Second + (t.Nanos+500)/1000, true
		}
		if ticks, ok = t.Ticks(1e9); ok {
			return ticks, true
		}
	}
	return 0, false
}

// zone returns the zone of a name in the IANA database, or nil.
func (p *Parser) zone(name []byte) *time.Location {
	p.mutex.RLock()
	zone, known := p.zones[string(name)]
	p.mutex.RUnlock()
	if known {
		return zone
	}
	zone, err := time.LoadLocation(string(name))
	// These two names would make a result depend on the machine.
	if err != nil || string(name) == "Local" || string(name) == "localtime" {
		zone = nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.zones) < maxZoneNames && len(name) < 64 {
		p.zones[string(name)] = zone
	}
	return zone
}
