package json

import (
	stdjson "encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/pool"
)

func TestUnescapeAgreesWithEncodingJSON(t *testing.T) {
	valid := []string{`\n`, `\t`, `\\`, `\"`, `\/`, `\u00e9`, `\u4E2D`, `\ud83d\ude00`, `\ud83d`, `\ude00`, "é", "u"}
	invalid := []string{`\x`, `\u12g4`, `\ud83d\u12`, "\n", `\`}
	r := rand.New(rand.NewPCG(1, 2))
	p := new(pool.Pool)
	for range 5000 {
		text := `"`
		for range r.IntN(40) {
			if r.IntN(2) == 0 {
				text += strings.Repeat("a", r.IntN(1<<r.IntN(9)))
			}
			text += valid[r.IntN(1+r.IntN(len(valid)))]
		}
		if r.IntN(4) == 0 {
			text += invalid[r.IntN(len(invalid))]
		}
		text += `"`

		var w block.Window
		w.Limit = block.DefaultRowSize
		w.Open(p, strings.NewReader(text), 0, int64(len(text)), false, len(text))
		w.Fill()
		var s scanner
		s.setWindow(&w, p)
		got, end, _ := s.unescape(make([]byte, 0, r.IntN(2*len(text))), w.Pos)

		var want string
		if err := stdjson.Unmarshal([]byte(text), &want); err != nil {
			if end != failed {
				t.Fatalf("%s was accepted", text)
			}
		} else if string(got) != want || end != w.End {
			t.Fatalf("%s gave %q, ending at %d of %d", text, got, end, w.End)
		}
	}
}
