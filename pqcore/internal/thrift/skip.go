package thrift

// Skip passes over the value of f.
func (d *Decoder) Skip(f Field) { d.skip(f&^idMask, 0) }

func (d *Decoder) skip(kind Field, depth int) {
	if depth > maxDepth {
		d.Fail(errDeep)
		return
	}
	switch kind {
	case Bool, boolFalse:
	case I8:
		d.take(1)
	case I16, I32, I64:
		start := d.pos
		d.unsigned()
		d.markIgnorable(d.pos-start, 0x7f)
	case Double:
		d.markIgnorable(len(d.take(8)), 0xff)
	case uuid:
		d.take(16)
	case Binary:
		d.markIgnorable(len(d.Bytes()), 0xff)
	case List, set:
		element, n := d.listHeader()
		d.skipElements(n, depth, element)
	case mapType:
		if n := d.count(d.unsigned()); n > 0 {
			kinds := Field(d.Byte())
			d.skipElements(n, depth, kinds>>4<<typeShift, kinds&15<<typeShift)
		}
	case Struct:
		d.skipStruct(depth)
	default:
		d.Fail(errInvalid)
	}
}

// skipElements passes over n elements of a list, or over n entries of a map if it is given two kinds.
func (d *Decoder) skipElements(n, depth int, kinds ...Field) {
	for ; n > 0 && d.err == nil; n-- {
		for _, kind := range kinds {
			if kind == Bool || kind == boolFalse {
				kind = I8 // outside a field header, a boolean takes a byte
			}
			d.skip(kind, depth+1)
		}
	}
}

// skipStruct handles the commonest fields without a call, because a wide file has millions.
func (d *Decoder) skipStruct(depth int) {
	buf := d.buf
	pos := d.pos
	for pos+1 < len(buf) {
		header := buf[pos]
		kind := Field(header&15) << typeShift
		inline := header>>4 != 0 && d.ignorable == nil // the id is in the header, and no pattern is being made
		switch {
		case header == 0:
			d.pos = pos + 1
			return
		case inline && kind >= I16 && kind <= I64:
			for pos++; pos < len(buf)-1 && buf[pos] >= 0x80; {
				pos++
			}
			pos++
		case inline && kind == Binary && buf[pos+1] < 0x80:
			pos += 2 + int(buf[pos+1])
		default:
			d.pos = pos + 1
			if header>>4 == 0 {
				d.unsigned()
			}
			d.skip(kind, depth+1)
			pos = d.pos
		}
	}
	d.pos = min(pos, len(buf))
	if d.Byte() != 0 {
		d.Fail(ErrTruncated)
	}
}
