package scalar

import (
	"errors"
	"fmt"

	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/text/typespec"
	"github.com/chevron/chevron/internal/text/values"
)

// ErrMisfit is the reason why a value does not fit when there is no advice to give.
var ErrMisfit = errors.New("the value does not fit")

// The reasons that come with advice.
var (
	// ErrInexact is the reason for a value that would fit if it lost digits.
	ErrInexact = fmt.Errorf("%w drops the digits that it has no room for", setting.Round)

	errMark     = fmt.Errorf("%w says whether . or , comes before a fraction", setting.DecimalMark)
	errOrder    = fmt.Errorf("%w says whether the day or the month comes first", setting.DateOrder)
	errSpelling = fmt.Errorf("%w also takes a layout, such as %%d.%%m.%%y", setting.Type)
	errCount    = fmt.Errorf("%w also takes 'timestamp[ms] epoch' for a count of s, ms, us or ns, or a layout "+
		"such as %%Y%%m%%d", setting.Type)
	errOffset    = errors.New("timestamp[us, tz=UTC] takes offsets")
	errWallClock = errors.New("it has no offset, and the clocks of that zone show it twice or never")
)

// A TableError is why a table's type refuses a value that the same type would take if the user had given it.
type TableError string

func (e TableError) Error() string { return string(e) }

const (
	errCode     = TableError("a leading zero or plus sign makes it text")
	errAmount   = TableError("an amount that is written so is text")
	errDateCode = TableError("without padding, and so far from today, it is a code")
	errRounded  = TableError("it would be rounded")
	errFlag     = TableError("only true and false are read as that")
	errNoOffset = TableError("it has no offset")
	errNotISO   = TableError("a JSON string is text unless it is in ISO 8601")
)

// Explain turns the reason that a Parser gave into a message that quotes the value and names the type.
func (f *Format) Explain(text []byte, reason error) error {
	value := values.Abridge(text)
	name := typespec.Name(f.Type)
	if errors.Is(reason, ErrMisfit) && f.Layout != "" {
		return fmt.Errorf("%q does not fit the type %s in the layout %s", value, name, f.Layout)
	}
	if errors.Is(reason, ErrMisfit) {
		return fmt.Errorf("%q does not fit the type %s", value, name)
	}
	if _, ok := errors.AsType[TableError](reason); ok {
		return fmt.Errorf("%q does not fit the table's type %s: %w", value, name, reason)
	}
	return fmt.Errorf("%q does not fit the type %s; %w", value, name, reason)
}

func fits(ok bool) error {
	if ok {
		return nil
	}
	return ErrMisfit
}

// checkForTable returns why a table's type does not take a number that is in its range. rounded is the float that the
// number became, or 0 if it lost nothing that inference keeps.
func checkForTable(n *values.Number, rounded float64) error {
	switch {
	case n.Traits().Has(values.MustStayText | values.Plus):
		return errCode
	case n.Traits().Has(values.IsAmount):
		return errAmount
	case rounded != 0 && !n.SurvivesAs(rounded):
		return errRounded
	}
	return nil
}
