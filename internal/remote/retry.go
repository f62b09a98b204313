// Package remote holds what the stores that speak HTTP share: ranged reading, retries and timeouts.
package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Attempts is how often a request is tried, which takes about ten seconds of waiting.
const Attempts = 10

// Backoff returns how long to wait after an attempt, counted from 1.
func Backoff(attempt int) time.Duration {
	half := 12500 * time.Microsecond << min(max(attempt-1, 0), 9)
	return half + rand.N(half)
}

// A TransientError is one that another attempt may not meet.
type TransientError struct{ Err error }

func (e TransientError) Error() string { return e.Err.Error() }
func (e TransientError) Unwrap() error { return e.Err }

// Retry calls try until it gives something other than a TransientError.
func Retry(ctx context.Context, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		transient, ok := errors.AsType[TransientError](err)
		if !ok {
			return err
		}
		if attempt == Attempts {
			// Not wrapped: a cut connection is io.EOF or its like, which readers would take for the end of the file.
			return fmt.Errorf("%s (tried %d times)", transient.Error(), attempt)
		}
		select {
		case <-time.After(Backoff(attempt)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
