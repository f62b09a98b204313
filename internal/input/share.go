package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// keepShare leaves the sources that the shard has a part of. It looks into no others.
func (r *resolver) keepShare() error {
	sizes := make([]int64, len(r.sources))
	for i, s := range r.sources {
		if sizes[i] = s.size; s.pipe != nil {
			return fmt.Errorf("%s is a pipe, and --shard divides files", s.Name)
		}
	}
	for i, part := range r.Shard.Parts(sizes) {
		r.sources[i].part = part
	}
	if err := r.dropEmpty(); err != nil {
		return err
	}
	if err := r.identify(); err != nil {
		return err
	}
	for _, s := range r.sources {
		if !s.part.Whole() {
			if err := s.divide(); err != nil {
				return s.named(err)
			}
		}
	}
	return r.dropEmpty()
}

func (r *resolver) dropEmpty() (err error) {
	r.sources = slices.DeleteFunc(r.sources, func(s *Source) bool {
		if s.part.Empty() {
			err = errors.Join(err, s.Close())
		}
		return s.part.Empty()
	})
	return err
}

// divide narrows the source to whole records. One that cannot be divided becomes all or nothing.
func (s *Source) divide() error {
	const longestFirstRecord = 4 << 20
	part, size := s.part, s.size
	second := size
	if s.Format == JSON && s.codec == nil && (s.Begins("{") || s.Begins("\ufeff{")) {
		var err error
		if second, err = s.nextRecord(1, min(longestFirstRecord, size)); err != nil {
			return err
		}
	}
	if second == size {
		if !part.Holds(0, size) {
			s.part.To = part.From
		}
		return nil
	}
	from, errFrom := s.nextRecord(part.From, size)
	to, errTo := s.nextRecord(part.To, size)
	if from == to {
		s.part.To = part.From
	} else if s.from, s.cut = from, size-to; from > 0 {
		s.Name, s.start = fmt.Sprintf("%s (from byte %d)", s.Name, from), "{"
	}
	return errors.Join(errFrom, errTo)
}

// nextRecord returns where the first record starts that follows one whose last byte is at offset-1 or later. If it
// finds none before limit, it returns the file's size.
//
// No JSON value has "}" and "{" on two lines with only space between, so such a place is always between records.
func (s *Source) nextRecord(offset, limit int64) (_ int64, err error) {
	if offset == 0 {
		return 0, nil
	}
	file, err := s.acquire()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.release(file)) }()
	closed, newLine := false, false
	buffer := make([]byte, 256<<10)
	for at := offset - 1; at < limit; at += int64(len(buffer)) {
		text := buffer[:min(int64(len(buffer)), limit-at)]
		if _, err := io.ReadFull(io.NewSectionReader(file, at, int64(len(text))), text); err != nil {
			return 0, err
		}
		for i, c := range text {
			switch {
			case c == '{' && closed && newLine:
				return at + int64(i), nil
			case c <= ' ':
				newLine = newLine || c == '\n'
			default:
				closed, newLine = c == '}', false
			}
		}
	}
	return s.size, nil
}
