// Package fault holds the kinds of error that every layer shares. Package pqcore exports them.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// The kinds, for errors.Is.
var (
	ErrCorrupt     = errors.New("corrupt data")
	ErrUnsupported = errors.New("not supported")
	ErrLimit       = errors.New("over a limit")
)

// kinded matches its kind without repeating it in the message.
type kinded struct{ kind, cause error }

func (e kinded) Error() string   { return e.cause.Error() }
func (e kinded) Unwrap() []error { return []error{e.kind, e.cause} }

// Corrupt reports input that breaks its format's rules.
func Corrupt(format string, args ...any) error {
	return kinded{ErrCorrupt, fmt.Errorf(format, args...)}
}

// Unsupported reports valid input that Chevron cannot handle.
func Unsupported(format string, args ...any) error {
	return kinded{ErrUnsupported, fmt.Errorf(format, args...)}
}

// Limit reports input past a stated limit. The message should name the setting that raises it.
func Limit(format string, args ...any) error {
	return kinded{ErrLimit, fmt.Errorf(format, args...)}
}

// Over reports that what is past the limit that the flag --max-NAME sets, up to most.
func Over(what string, limit, most int, name string) error {
	if limit >= most {
		return Limit("%s is over the limit of %d, which is the most that --max-%s allows", what, limit, name)
	}
	return Limit("%s is over the limit of %d; --max-%s raises it", what, limit, name)
}

// ErrInternal marks a recovered panic, which is always a bug. Tests fail on it.
var ErrInternal = errors.New("internal error")

// Recover is the last net under our goroutines, where a caller could not catch a panic. Defer it.
func Recover(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%w, please report it: %v\n%s", ErrInternal, p, debug.Stack())
	}
}
