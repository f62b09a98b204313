package crypt

// A tag that does not match says nothing of why. This file and the check in a file's id give the evidence that tells a
// wrong key from a changed byte. It only chooses between two errors, and never lets a module pass.

// Fits reports whether the key seems to be that of a footer's or a chunk's metadata, without regard to its tag.
//
// Both structs start with a small i32 and then a list, and end in a stop byte. The right key shows that, but for one
// changed byte, and a wrong key does so once in tens of millions. Nothing else of the plaintext is looked at, so the
// answer cannot be used to learn it.
func (k *Key) Fits(sealed []byte, kind Kind) bool {
	const (
		firstFieldI32, nextFieldList = 0x15, 0x19
		ofI32, ofStructs             = 0x05, 0x0c
		aboveSmall                   = 0xf1 // the bits that the zigzag forms of 0 to 7 lack
		leastSize                    = 5
	)
	if len(sealed) < Overhead+leastSize {
		return false
	}
	ciphertext := sealed[Lead : len(sealed)-tagSize]
	plain := k.appendCTR(make([]byte, 0, len(ciphertext)), sealed[LengthSize:Lead], firstGCMBlock, ciphertext)
	elements := byte(ofI32)
	if kind == Footer {
		elements = ofStructs
	}
	misses := 0
	for _, holds := range []bool{
		plain[0] == firstFieldI32,
		plain[1]&aboveSmall == 0,
		plain[2] == nextFieldList,
		plain[3]&0x0f == elements,
		plain[len(plain)-1] == 0,
	} {
		if !holds {
			misses++
		}
	}
	return misses <= 1
}
