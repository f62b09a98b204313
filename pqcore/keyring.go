package pqcore

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqcore/internal/crypt"
)

// A keyring remembers the answers of a KeyFunc, which may have to call a remote service. It is safe for concurrent use.
type keyring struct {
	ask KeyFunc // nil if there are no keys

	mu   sync.Mutex
	keys map[string]*crypt.Key
}

func newKeyring(ask KeyFunc) *keyring { return &keyring{ask: ask, keys: map[string]*crypt.Key{}} }

// find returns nil for a key that the caller does not hold.
func (r *keyring) find(name string) (*crypt.Key, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if key, asked := r.keys[name]; asked || r.ask == nil {
		return key, nil
	}
	secret, err := r.ask(name)
	if err != nil {
		return nil, fmt.Errorf("getting %s: %w", describeKey(name), err)
	}
	var key *crypt.Key
	switch len(secret) {
	case 0:
	case 16, 24, 32:
		if key, err = crypt.NewKey(secret); err != nil {
			return nil, err
		}
	default:
		return nil, fault.WrongKey("%s has %d bytes, and AES takes 16, 24 or 32", describeKey(name), len(secret))
	}
	r.keys[name] = key
	return key, nil
}

// describeKey names a key in a message. Long key metadata is left out, because it is usually the key itself, wrapped.
func describeKey(name string) string {
	const longestName = 64
	quoted := strconv.Quote(name)
	switch {
	case name == "":
		return "the key with no name"
	case len(name) > longestName || quoted != `"`+name+`"`:
		return fmt.Sprintf("the key with %d bytes of key metadata", len(name))
	}
	return "the key " + quoted
}
