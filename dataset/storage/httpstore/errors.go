package httpstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/remote"
)

// classify marks the failures of a connection as transient, unlike those of a name or a certificate.
func classify(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return err
	}
	if strings.Contains(err.Error(), "Location header") { // net/http quotes it, signature and all
		return errors.New("the server redirects to a URL that is not valid")
	}
	_, ofNetwork := errors.AsType[net.Error](err)
	if ofNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return remote.TransientError{Err: err}
	}
	return err
}

func statusError(status int) error {
	err := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%w: %w", err, fs.ErrPermission)
	case http.StatusPreconditionFailed:
		return storage.ErrChanged
	case http.StatusRequestedRangeNotSatisfiable:
		return remote.ErrNoRange
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return remote.TransientError{Err: err}
	}
	return err
}
