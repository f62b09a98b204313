// Package azstore serves names in Azure Blob Storage and Data Lake Storage, through the Blob service's REST API.
//
// A name is az://container/key in the default account, or holds its account as Hadoop or DuckDB spell it:
//
//	abfss://container@account.dfs.core.windows.net/key
//	az://account.blob.core.windows.net/container/key
//
// The scheme makes no difference.
package azstore

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/location"
)

// Options configure a store. The zero value is the default.
type Options struct {
	// ConnectionString gives the default account, and may give its endpoint and its key or shared access signature.
	// If it is empty, the AZURE_STORAGE_ environment variables do.
	ConnectionString string
	// Credentials give access tokens for the accounts that have no key or signature. The default is azidentity's
	// DefaultAzureCredential, which is set up at the first use.
	Credentials azcore.TokenCredential
	// Client makes the requests. By default one follows the proxy variables, and gives up on a minute of silence.
	Client *http.Client
	// Memory bounds the blocks that are being uploaded, 64 MiB by default. Each open file also holds the block that it
	// is filling.
	Memory int64
}

// New returns a store. Keys are taken as they are, with no percent-decoding.
func New(opts Options) storage.Store {
	connect := sync.OnceValues(func() (*client, error) { return newClient(opts) })
	locate := func(name string) (bucket.Bucket, string, error) {
		c, err := connect()
		if err != nil {
			return nil, "", err
		}
		return c.locate(name)
	}
	return bucket.New(bucket.Service{Locate: locate, SizeOfPart: sizeOfBlock}, opts.Memory)
}

type client struct {
	http      *http.Client
	home      account // the default account
	anonymous bool
	tokens    *tokenCache
}

func newClient(opts Options) (*client, error) {
	home, err := defaultAccount(opts.ConnectionString)
	if err != nil {
		return nil, err
	}
	c := &client{http: cmp.Or(opts.Client, bucket.NewClient()), home: home}
	c.anonymous = opts.Credentials == nil && opts.ConnectionString == "" && bucket.IsOn("AZURE_NO_SIGN_REQUEST")
	c.tokens = &tokenCache{credential: opts.Credentials, transport: c.http}
	return c, nil
}

func (c *client) locate(name string) (container, string, error) {
	object := location.ParseObject(name)
	if object.Bucket == "" {
		return container{}, "", errors.New("the name has no container")
	}
	owner, err := c.accountAt(object.Host)
	return container{client: c, account: owner, name: object.Bucket}, object.Key, err
}

// accountAt returns the account that a name's host stands for. The default account's secrets go to no other.
func (c *client) accountAt(host string) (account, error) {
	name, _, hasDomain := strings.Cut(host, ".")
	isHome := c.home.endpoint != nil && (host == "" || name == c.home.name)
	isElsewhere := c.home.assumed && hasDomain && !strings.HasSuffix(host, "."+publicSuffix)
	if isHome && !isElsewhere {
		return c.home, nil
	}
	if host == "" {
		return account{}, errors.New("there is no storage account; set AZURE_STORAGE_ACCOUNT or " +
			"AZURE_STORAGE_CONNECTION_STRING, or write abfss://container@account.dfs.core.windows.net/")
	}
	if !hasDomain {
		host += ".blob." + publicSuffix
	}
	parts := azureHost().FindStringSubmatch(host)
	if parts == nil {
		return account{}, fmt.Errorf("%s is no host of Azure Storage; for another server, set AZURE_STORAGE_ACCOUNT "+
			"and AZURE_STORAGE_SERVICE_ENDPOINT", host)
	}
	// A signature travels as it is, and a name may come from a Delta log, so a name alone must not say where it goes.
	if c.home.endpoint == nil && c.home.signature != nil && len(c.home.key) == 0 && !c.anonymous {
		return account{}, errors.New("the shared access signature is sent only to its own account; name that with " +
			"AZURE_STORAGE_ACCOUNT, or with AccountName in the connection string")
	}
	other := account{name: name, endpoint: &url.URL{Scheme: "https", Host: parts[1] + ".blob." + parts[2]}}
	if isHome || c.home.endpoint == nil { // a key only signs, so one that names no account is for whichever is used
		other.key = c.home.key
	}
	if isHome {
		other.signature = c.home.signature
	}
	return other, nil
}

// azureHost matches the hosts that a name alone can send an access token to. It captures what is on either side of the
// service.
var azureHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9-]+(?:\.[a-z0-9]+)?)\.(?:blob|dfs)\.` +
		`(core\.(?:windows\.net|chinacloudapi\.cn|usgovcloudapi\.net)|storage\.azure\.net|fabric\.microsoft\.com)$`)
})
