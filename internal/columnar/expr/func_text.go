package expr

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/text/sqltext"
)

// wantEach converts the arguments to types, in order. A type that is left over is that of an optional argument.
func (c *call) wantEach(types ...arrow.DataType) error {
	for i, t := range types[:min(len(types), len(c.args))] {
		if err := c.want(i, t); err != nil {
			return err
		}
	}
	return nil
}

// constantTexts returns an argument that must be a constant string or list of strings, leaving out nulls.
func (c *call) constantTexts(i int, wanted string) (texts []string, err error) {
	if c.args[i].isNull() {
		return nil, nil
	}
	data := c.args[i].value
	if data == nil {
		return nil, c.argumentErrorf(i, "%s takes %s here, which must be a constant", c.Name, wanted)
	}
	if data.DataType().ID() == arrow.LIST {
		offsets := arrays.Offsets[int32](data)
		data = array.NewSliceData(data.Children()[0], int64(offsets[0]), int64(offsets[1]))
		defer data.Release()
	}
	if data.DataType().ID() != arrow.STRING {
		return nil, c.refuse(i, wanted)
	}
	for slot := range data.Len() {
		if !arrays.IsNull(data, slot) {
			texts = append(texts, string(textsOf(data).at(slot)))
		}
	}
	return texts, nil
}

// constantText returns an argument that must be a constant string. A null gives an empty one.
func (c *call) constantText(i int, wanted string) (string, error) {
	if !adapts(c.args[i], stringType) {
		return "", c.refuse(i, wanted)
	}
	texts, err := c.constantTexts(i, wanted)
	if len(texts) == 0 {
		return "", err
	}
	return texts[0], nil
}

// mapText returns the kernel of a function of one string that cannot fail.
func mapText(write func(dst, text []byte) []byte) kernel {
	return func(in *operands) (arrow.ArrayData, error) {
		texts := textsOf(in.args[0])
		return buildText(in, func(dst []byte, row int) ([]byte, error) { return write(dst, texts.at(row)), nil })
	}
}

func bindLower(c *call) (*node, error) { return c.textResult(mapText(sqltext.AppendLower), stringType) }
func bindUpper(c *call) (*node, error) { return c.textResult(mapText(sqltext.AppendUpper), stringType) }

// textResult returns the node of a function that takes the given types and gives a string.
func (c *call) textResult(run kernel, types ...arrow.DataType) (*node, error) {
	if err := c.wantEach(types...); err != nil {
		return nil, err
	}
	return c.result(stringType, run)
}

func bindTrim(c *call) (*node, error) {
	if len(c.args) == 1 {
		trimSpaces := func(dst, text []byte) []byte { return append(dst, sqltext.TrimSpaces(text)...) }
		return c.textResult(mapText(trimSpaces), stringType)
	}
	return c.textResult(trimCharacters, stringType, stringType)
}

func trimCharacters(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	characters := textsOf(in.args[1])
	return buildText(in, func(dst []byte, row int) ([]byte, error) {
		return append(dst, sqltext.Trim(texts.at(row), characters.at(row))...), nil
	})
}

// bindLength binds length and len, which both count the characters of a string or the elements of a list.
func bindLength(c *call) (*node, error) {
	if c.args[0].isVariant() {
		return variantLength(c.args[0]), nil
	}
	if c.args[0].dataType.ID() == arrow.LIST {
		return c.result(int64Type, countElements)
	}
	if err := c.want(0, stringType); err != nil {
		return nil, c.refuse(0, "a string or a list")
	}
	return c.result(int64Type, countCharacters)
}

func countCharacters(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	out := newOutput[int64](in)
	defer out.release()
	for row := range out.values {
		out.values[row] = int64(sqltext.Length(texts.at(row)))
	}
	return out.finish()
}

func bindSubstr(c *call) (*node, error) {
	return c.textResult(substring, stringType, int64Type, int64Type)
}

func substring(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	positions := vectorOf[int64](in.args[1])
	counts := vector[int64]{values: []int64{sqltext.MaxPosition}}
	if len(in.args) > 2 {
		counts = vectorOf[int64](in.args[2])
	}
	return buildText(in, func(dst []byte, row int) ([]byte, error) {
		position := positions.at(row)
		count := counts.at(row)
		for _, n := range [...]int64{position, count} {
			if n > sqltext.MaxPosition || n < -sqltext.MaxPosition-1 {
				return nil, fault.AtRow(row, "%d is out of range for a position or a count of substr", n)
			}
		}
		return append(dst, sqltext.Substring(texts.at(row), position, count)...), nil
	})
}

func bindReplace(c *call) (*node, error) {
	return c.textResult(replace, stringType, stringType, stringType)
}

func replace(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	froms := textsOf(in.args[1])
	tos := textsOf(in.args[2])
	return buildText(in, func(dst []byte, row int) ([]byte, error) {
		text := texts.at(row)
		from := froms.at(row)
		to := tos.at(row)
		// One value can grow to the product of two lengths, so a long one is measured before it is made.
		room := int64(math.MaxInt32 - len(dst))
		if int64(len(text))*int64(len(to)) > room && sqltext.ReplacedSize(text, from, to) > room {
			return nil, errTooLong
		}
		return sqltext.AppendReplaced(dst, text, from, to), nil
	})
}

func bindSplitPart(c *call) (*node, error) {
	return c.textResult(splitPart, stringType, stringType, int64Type)
}

func splitPart(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	separators := textsOf(in.args[1])
	positions := vectorOf[int64](in.args[2])
	return buildText(in, func(dst []byte, row int) ([]byte, error) {
		return append(dst, sqltext.Part(texts.at(row), separators.at(row), positions.at(row))...), nil
	})
}

func bindStringSplit(c *call) (*node, error) {
	if err := c.wantEach(stringType, stringType); err != nil {
		return nil, err
	}
	return c.result(listOf(stringType), splitText)
}

// splitText counts the parts, and then copies them. A null separator splits nothing, as in DuckDB.
func splitText(in *operands) (arrow.ArrayData, error) {
	texts := textsOf(in.args[0])
	separators := textsOf(in.args[1])
	nulls := validityOf(in, in.args[0])
	defer nulls.release()
	unsplit := validityOf(in, in.args[1])
	defer unsplit.release()

	listBuffer, lists := arrays.NewBuffer[int32](in.mem, in.rows+1)
	defer listBuffer.Release()
	lists[0] = 0
	count := 0
	size := 0
	for row := range in.rows {
		if !nulls.isNull(row) {
			parts := 1
			if !unsplit.isNull(row) {
				parts = sqltext.CountParts(texts.at(row), separators.at(row))
			}
			count += parts
			size += len(texts.at(row)) - (parts-1)*len(separators.at(row))
		}
		if max(count, size) >= math.MaxInt32 {
			return nil, errTooLong
		}
		lists[row+1] = int32(count)
	}

	offsetBuffer, offsets := arrays.NewBuffer[int32](in.mem, count+1)
	defer offsetBuffer.Release()
	byteBuffer, bytes := arrays.NewBuffer[byte](in.mem, size)
	defer byteBuffer.Release()
	offsets[0] = 0
	for row := range in.rows {
		rest := texts.at(row)
		for slot := lists[row]; slot < lists[row+1]; slot++ {
			part := rest
			if slot+1 < lists[row+1] {
				part, rest, _ = sqltext.Cut(rest, separators.at(row))
			}
			offsets[slot+1] = offsets[slot] + int32(copy(bytes[offsets[slot]:], part))
		}
	}
	parts := array.NewData(stringType, count, []*memory.Buffer{nil, offsetBuffer, byteBuffer}, nil, 0, 0)
	defer parts.Release()
	return nulls.assemble([]arrow.ArrayData{parts}, listBuffer), nil
}
