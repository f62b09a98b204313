package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/chevron/chevron/internal/fault"
)

// stopTime is how long a cancelled job gets. One that is stuck on a pipe has already lost its temporary files.
const stopTime = 500 * time.Millisecond

// untilSignal runs a job. On an interrupt it cancels the job, and the process then dies of that signal, which is how
// a shell knows to stop the script that ran it.
func untilSignal(c *Console, job func(context.Context) error) error {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, and files are cleaned up
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer fault.Recover(&err)
		err = job(ctx)
	}()

	var received os.Signal
	select {
	case err := <-done:
		return err
	case received = <-signals:
	}
	cancel()
	select {
	case err := <-done:
		if err == nil {
			return nil // the output is complete
		}
	case <-time.After(stopTime):
	}
	c.say("stopped: " + received.String())
	signal.Stop(signals)
	dieOf(received)
	return nil
}

func dieOf(received os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(stopTime)
	}
	os.Exit(128 + int(received.(syscall.Signal))) // where a process cannot signal itself
}
