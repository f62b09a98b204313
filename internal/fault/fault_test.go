package fault

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestKinds(t *testing.T) {
	kinds := []error{ErrCorrupt, ErrUnsupported, ErrLimit}
	for i, create := range []func(string, ...any) error{Corrupt, Unsupported, Limit} {
		err := create("page %d: %w", 3, io.EOF)
		if err.Error() != "page 3: EOF" || !errors.Is(err, io.EOF) {
			t.Errorf("got %q", err)
		}
		for j, kind := range kinds {
			if errors.Is(err, kind) != (i == j) {
				t.Errorf("an error of kind %q: Is(%q) is %v", kinds[i], kind, i != j)
			}
		}
	}
}

func TestRecover(t *testing.T) {
	err := func() (err error) {
		defer Recover(&err)
		panic("boom")
	}()
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	if !errors.Is(err, ErrInternal) || !says("boom") || !says("TestRecover") {
		t.Errorf("got %v", err)
	}
}
