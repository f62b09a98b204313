// Package fault holds the kinds of error that every layer shares. Package pqcore exports them.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/chevron/chevron/internal/setting"
)

// ErrInput matches whatever is due to what the input holds, as opposed to a failure to read or write it.
var ErrInput = errors.New("bad input")

// The kinds of ErrInput, for errors.Is.
var (
	ErrCorrupt     = Input("corrupt data")
	ErrUnsupported = Input("not supported")
	ErrLimit       = Input("over a limit")
	ErrNoKey       = Input("missing key")
	ErrWrongKey    = Input("wrong key")
	ErrTampered    = Corrupt("changed since it was encrypted")
)

// A kindError matches its kind in errors.Is, without repeating it in the message.
type kindError struct{ kind, cause error }

func (e kindError) Error() string   { return e.cause.Error() }
func (e kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// Input reports input that does not suit the job, and is of none of the narrower kinds.
func Input(format string, args ...any) error {
	return &kindError{ErrInput, fmt.Errorf(format, args...)}
}

// Corrupt reports input that breaks its format's rules.
func Corrupt(format string, args ...any) error {
	return kindError{ErrCorrupt, fmt.Errorf(format, args...)}
}

// Unsupported reports valid input that Chevron cannot handle.
func Unsupported(format string, args ...any) error {
	return kindError{ErrUnsupported, fmt.Errorf(format, args...)}
}

// NoKey reports encrypted input whose key was not given.
func NoKey(format string, args ...any) error {
	return kindError{ErrNoKey, fmt.Errorf(format, args...)}
}

// WrongKey reports a key that does not open encrypted input.
func WrongKey(format string, args ...any) error {
	return kindError{ErrWrongKey, fmt.Errorf(format, args...)}
}

// Tampered reports encrypted input that fails its authentication under the right key.
func Tampered(format string, args ...any) error {
	return kindError{ErrTampered, fmt.Errorf(format, args...)}
}

// Exists reports an output that is in the way. It matches fs.ErrExist.
func Exists(format string, args ...any) error {
	return kindError{fs.ErrExist, fmt.Errorf(format, args...)}
}

// Limit reports input past a stated limit. The message should name the setting that raises it.
func Limit(format string, args ...any) error {
	return kindError{ErrLimit, fmt.Errorf(format, args...)}
}

// Over reports that a quantity is past limit. The option raises that limit, up to most.
func Over(quantity string, limit, most int, option setting.Setting) error {
	if limit >= most {
		return Limit("%s is over the limit of %d, %w", quantity, limit, Raising(limit, most, option))
	}
	return Limit("%s is over the limit of %d; %w raises it", quantity, limit, option)
}

// Raising returns the clause that follows a limit in a message. It advises the option only while that can still help.
func Raising(limit, most int, option setting.Setting) error {
	if limit >= most {
		return fmt.Errorf("which is the most that %w allows", option)
	}
	return fmt.Errorf("which %w raises", option)
}

// ErrInternal marks a recovered panic, which is always a bug. Tests fail on it.
var ErrInternal = errors.New("internal error")

// Recover turns a panic into an error. Defer it in each goroutine, because a caller cannot catch a panic there.
func Recover(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%w, please report it: %v\n%s", ErrInternal, p, debug.Stack())
	}
}
