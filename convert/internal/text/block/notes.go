package block

import (
	"fmt"

	"github.com/chevron/chevron/internal/text/values"
)

// The topics of the notes about JSON, which may also be in a cell of CSV.
const (
	RepeatTopic    = "repeat"
	SurrogateTopic = "surrogate"
)

// RepeatNote tells of a key that an object has twice.
func RepeatNote(line int64, key []byte) Note {
	return Note{Line: line, Topic: RepeatTopic, Message: fmt.Errorf("the key %q is repeated in one object; "+
		"here and wherever else that happens, the last value is kept", values.Abridge(key))}
}

// SurrogateNote tells of half a surrogate pair that stands alone in some text.
func SurrogateNote(line int64, text []byte) Note {
	return Note{Line: line, Topic: SurrogateTopic, Message: fmt.Errorf(
		"half a surrogate pair, which UTF-8 cannot hold, became U+FFFD in %q, "+
			"as any others did; the type json keeps such a string as it is written", values.Abridge(text))}
}
