package text

import (
	"fmt"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/values"
)

// maxNotes bounds what is said about the layouts of many files.
const maxNotes = 200

// notes wait until it is clear which pass is the last, so that each is told once.
type notes struct {
	waiting    []string
	left       int             // beyond maxNotes
	kinds      map[string]bool // that have had their one note
	emptyFiles int
	told       bool
	toldTypes  bool
}

func (t *Table) forgetNotes() { t.notes = notes{told: t.told, toldTypes: t.toldTypes} }

func (t *Table) noteAll(p *part) {
	if p.layout != nil {
		for _, n := range p.layout.Notes() {
			t.note(p.file, n)
		}
	}
	for _, n := range p.Notes {
		t.note(p.file, n)
	}
}

func (t *Table) note(file int, n block.Note) {
	switch {
	case t.kinds[n.Once]:
		return
	case n.Once != "":
		if t.kinds == nil {
			t.kinds = map[string]bool{}
		}
		t.kinds[n.Once] = true
	case len(t.waiting) >= maxNotes:
		t.left++
		return
	}
	t.waiting = append(t.waiting, t.name(values.Place{File: file, Line: n.Line})+": "+n.Text)
}

func (t *Table) name(p values.Place) string {
	if p.Line == 0 {
		return t.sources[p.File].Name
	}
	return fmt.Sprintf("%s: line %d", t.sources[p.File].Name, p.Line)
}

// tellNotes gives the notices about layouts and records.
func (t *Table) tellNotes() {
	if t.left > 0 {
		t.waiting = append(t.waiting, fmt.Sprintf("there are %d more notices about the layouts of files", t.left))
	}
	if !t.told {
		t.tell(t.waiting)
	}
	t.told = true
}

// tellAll also gives those about the types, after a whole pass.
func (t *Table) tellAll() {
	if t.tellNotes(); !t.toldTypes {
		t.tell(t.planner.Notices(t.plan, t.name))
	}
	t.toldTypes = true
}

func (t *Table) tell(notices []string) {
	for _, notice := range notices {
		if t.env.Notice != nil {
			t.env.Notice(notice)
		}
	}
}
