//go:build (amd64 || arm64) && !purego

package snappy

// decodeAsm decodes the elements of a block, and reports whether they are valid and fill dst exactly.
//
//go:noescape
func decodeAsm(dst, src []byte, patterns *[17][64]byte) bool

// probeAsm makes a round of probes in every lane, filling at and found and advancing next.
//
//go:noescape
func probeAsm(e *encoder, src *byte)

// emitAsm encodes the matches of a lane's round, advancing pending and out, and returns how many there were.
//
//go:noescape
func emitAsm(e *encoder, l *lane, room, src *byte) int

// lookUpWordsAsm fills found for the words from one offset up to a greater one. It reads one word more.
//
//go:noescape
func lookUpWordsAsm(e *wordEncoder, words *byte, from, to int)

// emitWordsAsm encodes those words, advancing out and literal and counting repeats. It too reads one word more.
//
//go:noescape
func emitWordsAsm(e *wordEncoder, room *byte, words []byte)
