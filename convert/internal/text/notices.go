package text

import (
	"fmt"
	"slices"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/convert/internal/text/json"
	"github.com/chevron/chevron/convert/internal/text/schema"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/values"
)

// maxNotes bounds what is said about the structures of many files.
const maxNotes = 200

// passNotes are what one pass has to say. They wait for its end, since a pass that is given up says nothing.
type passNotes struct {
	waiting    []block.Note // whose messages begin with their file and line
	untold     int          // beyond maxNotes
	emptyFiles int
	records    int64
}

func (t *Table) forgetNotes() { t.passNotes = passNotes{} }

// noteAll keeps the notes of a result, and those about its file if it is the file's first.
func (t *Table) noteAll(result *parseResult) {
	t.records += result.Rows
	if result.structure != nil {
		for _, n := range result.structure.Notes() {
			t.note(result.file, n)
		}
	}
	for _, n := range result.Notes {
		t.note(result.file, n)
	}
}

func (t *Table) note(file int, n block.Note) {
	sameTopic := func(other block.Note) bool { return other.Topic == n.Topic }
	if n.Topic != "" && slices.ContainsFunc(t.waiting, sameTopic) {
		return
	}
	if n.Topic == "" && len(t.waiting) >= maxNotes {
		t.untold++
		return
	}
	n.Message = fmt.Errorf("%s: %w", lineOf(t.sources[file].Name, n.Line), n.Message)
	t.waiting = append(t.waiting, n)
}

// lineOf spells a place. Line 0 stands for the whole file.
func lineOf(file string, line int64) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s: line %d", file, line)
}

// tellNotes gives the notices about the structures of files and about records.
func (t *Table) tellNotes() {
	for _, n := range t.waiting {
		t.env.Resources.Notices.Tellf("%w", n.Message)
	}
	if t.untold > 0 {
		t.env.Resources.Notices.Tellf("there are %d more notices about the layouts of files", t.untold)
	}
}

// tellTypes gives the notices about the types. files names those that the shape's places count.
func (t *Table) tellTypes(files []string) {
	placeName := func(p values.Place) string { return lineOf(files[p.File], p.Line) }
	for _, message := range t.planner.Notices(t.plan, placeName) {
		t.env.Resources.Notices.Tellf("%w", message)
	}
}

// tellAll gives every notice, after a whole pass.
func (t *Table) tellAll() {
	t.tellNotes()
	if t.borrowed {
		return // OpenWith has told of the types, if this shard is the one to do so
	}
	t.tellTypes(t.fileNames())
	oneRecordEach := t.records == int64(len(t.sources))
	isAdvised := slices.ContainsFunc(t.waiting, func(n block.Note) bool { return n.Topic == json.GeoJSONTopic })
	if path, _ := t.plan.RecordsPath(); path != nil && t.recordsPath == nil && oneRecordEach && !isAdvised {
		t.env.Resources.Notices.Tellf("%s: the file is one object, which makes one row; %w makes a row of each "+
			"object in that array", t.sources[0].Name, setting.Records.To(schema.DisplayPath(path)))
	}
}

func (t *Table) fileNames() []string {
	names := make([]string, len(t.sources))
	for i, source := range t.sources {
		names[i] = source.Name
	}
	return names
}
