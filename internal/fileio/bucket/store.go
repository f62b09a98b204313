// Package bucket makes a storage.Store of a service that keeps objects under flat keys. The service's own package
// words the requests. This one retries them, shows keys as folders, and cuts a file into parts.
package bucket

import (
	"cmp"
	"errors"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/location"
	"github.com/chevron/chevron/internal/pool"
)

// A Service is one vendor's object store.
type Service struct {
	// Locate takes a name apart. It makes no request.
	Locate func(name string) (b Bucket, key string, err error)
	// SizeOfPart returns the size of an upload's part, counted from 0.
	SizeOfPart func(index int) int
	// PartsInOrder is set if a part can be sent only when the one before it has arrived.
	PartsInOrder bool
}

// A Bucket is Keys that can be written to.
type Bucket interface {
	Keys
	// NewUpload makes no request. The object is to carry mark, for Head to return.
	NewUpload(key, mark string, replace bool) Upload
}

type store struct {
	Service
	Folders
	slots   chan struct{} // one for each part under way
	buffers pool.Pool
}

// New returns the store of a service. memory bounds the parts under way, and is 64 MiB if it is zero.
func New(service Service, memory int64) storage.Store {
	const mostParts = 8
	slots := min(max(cmp.Or(memory, mostParts*PartSize)/PartSize, 1), mostParts)
	s := &store{Service: service, slots: make(chan struct{}, slots)}
	s.Find = func(name string) (Keys, string, error) { return s.locate(name) }
	return s
}

func (s *store) locate(name string) (b Bucket, key string, err error) {
	if location.Redact(name) != name {
		return nil, "", errors.New("a name cannot hold a password or a signature; put it in the environment")
	}
	return s.Locate(name)
}
