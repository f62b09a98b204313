package azstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/testutil/storagetest"
)

const name = "az://bucket/file"

func serve(t *testing.T, handler http.Handler) storage.Store {
	storagetest.ServeAzure(t, handler)
	return New(Options{})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadLinks(t *testing.T) {
	const folder = "abfss://bucket@test.dfs.core.windows.net/a folder"
	storagetest.CheckBadLinks(t, folder, func(t *testing.T, link *storagetest.Link) storage.Store {
		link.Server = newMock()
		return serve(t, link)
	})
}

func TestAMissingContainerIsNoMissingFile(t *testing.T) {
	storagetest.CheckMissingBucket(t, serve(t, newMock()), "az://other/file", "the container does not exist")
}

// checkCrossedBlocks lets two writers stage blocks of one blob before either commits.
func checkCrossedBlocks(t *testing.T, name string) {
	store := New(Options{Memory: 1}) // a block is staged before the next one is sent
	var writers []storage.Writer
	for seed := range byte(2) {
		w, err := store.Create(t.Context(), name, false)
		check(t, err)
		defer w.Abort()
		_, err = w.Write(storagetest.Noise(seed, 2*bucket.PartSize+1))
		check(t, err)
		writers = append(writers, w)
	}
	check(t, writers[0].Commit())
	if err := writers[1].Commit(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the loser got %v", err)
	}
	got, err := stores.ReadFile(t.Context(), store, name, storage.UnknownSize)
	if err != nil || !bytes.Equal(got, storagetest.Noise(0, 2*bucket.PartSize+1)) {
		t.Errorf("the blob is not the winner's: %v", err)
	}
}

func TestCrossedBlocks(t *testing.T) {
	storagetest.ServeAzure(t, newMock())
	checkCrossedBlocks(t, name)
}

func TestBlocksStayWithinTheLimits(t *testing.T) {
	var total int64
	for index := range maxBlocks {
		total += int64(sizeOfBlock(index))
	}
	if total < 19<<40 || sizeOfBlock(maxBlocks-1) > 4000<<20 {
		t.Errorf("%d bytes in all, and %d in the last", total, sizeOfBlock(maxBlocks-1))
	}
}

// This makes no request.
func TestNames(t *testing.T) {
	const keyed = "AccountName=home;AccountKey=" + storagetest.AzureKey
	const signed = "SharedAccessSignature=sig=hidden"
	for _, c := range []struct{ settings, name, want string }{
		{keyed, "az://c/a/b", "https://home.blob.core.windows.net c a/b key"},
		{keyed + ";EndpointSuffix=core.chinacloudapi.cn;", "az://c", "https://home.blob.core.chinacloudapi.cn c  key"},
		{keyed, "abfss://c@HOME.dfs.core.windows.net/a@b", "https://home.blob.core.windows.net c a@b key"},
		{keyed, "wasbs://c@other.blob.core.windows.net/a", "https://other.blob.core.windows.net c a "},
		{keyed, "az://other.blob.core.windows.net/c/a", "https://other.blob.core.windows.net c a "},
		{keyed, "abfs://c@other/a", "https://other.blob.core.windows.net c a "},
		{keyed, "abfss://w@onelake.dfs.fabric.microsoft.com/a", "https://onelake.blob.fabric.microsoft.com w a "},
		{keyed, "az://c@home.dfs.core.usgovcloudapi.net/a", "https://home.blob.core.usgovcloudapi.net c a key"},
		{keyed, "az://c@home.z7.dfs.storage.azure.net/a", "https://home.z7.blob.storage.azure.net c a key"},
		{keyed, "az://c@home.example/a", "no host of Azure Storage"},
		{keyed + ";BlobEndpoint=https://own.example", "az://c@home.example/a", "https://own.example c a key"},
		{"AccountKey=" + storagetest.AzureKey, "az://c@any/a", "https://any.blob.core.windows.net c a key"},
		{signed, "az://c@any/a", "only to its own account"},
		{signed + ";AccountName=home", "az://c@home/a", "https://home.blob.core.windows.net c a signature"},
		{signed + ";AccountName=home", "az://c@other/a", "https://other.blob.core.windows.net c a "},
		{"UseDevelopmentStorage=true", "az://c/a", "http://127.0.0.1:10000/devstoreaccount1 c a key"},
		{keyed, "abfss://c@other.dfs.core.windows.net.example/a", "no host of Azure Storage"},
		{keyed, "az:///a", "no container"},
		{";", "az://c/a", "AZURE_STORAGE_ACCOUNT"},
		{"hidden", "az://c/a", "NAME=VALUE"},
		{"AccountName=hidden/", "az://c/a", "letters and digits"},
		{"AccountName=a;AccountKey=hidden!", "az://c/a", "not Base64"},
		{"AccountName=a;SharedAccessSignature=hidden", "az://c/a", "sig="},
		{"BlobEndpoint=https://a.example/?sig=hidden", "az://c/a", "no password or query"},
	} {
		var found container
		var key string
		client, err := newClient(Options{ConnectionString: c.settings})
		if err == nil {
			found, key, err = client.locate(c.name)
		}
		if err != nil {
			if !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hidden") {
				t.Errorf("%s: got %v", c.name, err)
			}
			continue
		}
		secret := map[bool]string{true: "key"}[len(found.account.key) > 0]
		if found.account.signature != nil {
			secret += "signature"
		}
		if got := fmt.Sprintf("%s %s %s %s", found.account.endpoint, found.name, key, secret); got != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestCredentials(t *testing.T) {
	// serveOnly answers the requests that have the wanted header or signature, and quotes the others.
	serveOnly := func(t *testing.T, want string) {
		server := newMock()
		storagetest.ServeAzure(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if sent := r.Header.Get("Authorization") + r.URL.Query().Get("sig"); sent != want {
				refuse(w, http.StatusForbidden, "AuthenticationFailed")
				fmt.Fprintf(w, "<Error><Message>not %s\nRequestId:1</Message></Error>", sent)
				return
			}
			server.ServeHTTP(w, r)
		}))
		t.Setenv("AZURE_STORAGE_KEY", "")
	}
	writeTwice := func(t *testing.T) error {
		store := New(Options{})
		if err := stores.WriteFile(t.Context(), store, name, nil, true); err != nil {
			return err
		}
		return stores.WriteFile(t.Context(), store, name, nil, true)
	}
	t.Run("public", func(t *testing.T) {
		serveOnly(t, "")
		t.Setenv("AZURE_NO_SIGN_REQUEST", "true")
		check(t, writeTwice(t))
	})
	t.Run("signature", func(t *testing.T) {
		serveOnly(t, "a+b/c=")
		t.Setenv("AZURE_STORAGE_SAS_TOKEN", "?sv=1&sig=a+b%2Fc%3D")
		check(t, writeTwice(t))
		t.Setenv("AZURE_STORAGE_SAS_TOKEN", "sig=very-secret")
		err := writeTwice(t)
		if fmt.Sprint(err) != "writing "+name+": AuthenticationFailed: not ***" || !errors.Is(err, fs.ErrPermission) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("none", func(t *testing.T) {
		serveOnly(t, "")
		if err := writeTwice(t); !strings.Contains(fmt.Sprint(err), "az login") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("az login", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("the stand-in for az is a shell script")
		}
		serveOnly(t, "Bearer of-cli")
		folder := t.TempDir()
		script := "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\necho '{\"accessToken\": \"of-cli\", \"expires_on\": 9000000000}'\n"
		check(t, os.WriteFile(filepath.Join(folder, "az"), []byte(script), 0o777))
		t.Setenv("PATH", folder)
		t.Setenv("AZURE_TOKEN_CREDENTIALS", "AzureCLICredential")
		check(t, writeTwice(t))
		calls, err := os.ReadFile(filepath.Join(folder, "az.calls"))
		if err != nil || bytes.Count(calls, []byte("storage.azure.com")) != 1 {
			t.Errorf("az got %q, %v", calls, err)
		}
	})
}

func TestDirectoriesOfDataLakeStorage(t *testing.T) {
	store := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodHead:
			w.Header().Set("x-ms-meta-hdi_isfolder", "true")
			http.ServeContent(w, r, "", modified, strings.NewReader(""))
		case http.MethodDelete:
			refuse(w, http.StatusConflict, "DirectoryIsNotEmpty")
		default:
			fmt.Fprint(w, "\ufeff<EnumerationResults><Blobs><Blob><Name>d</Name><Metadata><hdi_isfolder>true</hdi_isfolder>"+
				"</Metadata></Blob><BlobPrefix><Name>d/</Name></BlobPrefix></Blobs><NextMarker/></EnumerationResults>")
		}
	}))
	if info, err := store.Stat(t.Context(), "az://bucket/d"); err != nil || !info.Folder {
		t.Errorf("got %+v, %v", info, err)
	}
	check(t, store.Delete(t.Context(), "az://bucket/d"))
	var listed []storage.Info
	for info, err := range store.List(t.Context(), "az://bucket", "") {
		check(t, err)
		listed = append(listed, info)
	}
	if len(listed) != 1 || listed[0] != (storage.Info{Name: "d", Folder: true}) {
		t.Errorf("got %+v", listed)
	}
}

func TestAKeyCannotLeaveItsContainer(t *testing.T) {
	_, err := serve(t, newMock()).Stat(t.Context(), "az://bucket/../other/file")
	if !strings.Contains(fmt.Sprint(err), `cannot have ".."`) {
		t.Errorf("got %v", err)
	}
}

func TestANameThatTheServiceWouldChangeIsNotWritten(t *testing.T) {
	server := newMock()
	store := serve(t, server)
	for _, key := range []string{"file.", "folder./file", `folder\file`} {
		err := stores.WriteFile(t.Context(), store, "az://bucket/"+key, []byte("x"), false)
		if !strings.Contains(fmt.Sprint(err), "would change") || len(server.blobs) > 0 {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestASignatureInANameIsRefusedAndNotShown(t *testing.T) {
	server := newMock()
	err := stores.WriteFile(t.Context(), serve(t, server), name+"?sv=1&sig=hidden", []byte("x"), false)
	message := fmt.Sprint(err)
	if !strings.Contains(message, "cannot hold") || strings.Contains(message, "hidden") || len(server.blobs) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestMarkersOfFoldersAreNoFiles(t *testing.T) {
	for _, marker := range []string{
		"<Metadata><other>1</other><Hdi_isfolder>true</Hdi_isfolder></Metadata>",
		"<Properties><ResourceType>directory</ResourceType></Properties>",
	} {
		const listing = "<EnumerationResults><Blobs><Blob><Name>d</Name>%s</Blob></Blobs></EnumerationResults>"
		if page, err := parseListing(fmt.Appendf(nil, listing, marker)); err != nil || len(page.Entries) > 0 {
			t.Errorf("%s: got %+v, %v", marker, page, err)
		}
	}
}

func FuzzSettingsAndListings(f *testing.F) {
	f.Add("AccountName=a;AccountKey=YQ==;SharedAccessSignature=sig=1;BlobEndpoint=http://127.0.0.1/a")
	f.Add(`<EnumerationResults><Blobs><BlobPrefix><Name Encoded="true">%2F</Name></BlobPrefix></Blobs>` +
		`</EnumerationResults>`)
	f.Fuzz(func(t *testing.T, text string) {
		if a, err := defaultAccount(text + ";"); err == nil && a.name != "" && a.endpoint == nil {
			t.Errorf("the account %q has no endpoint", a.name)
		}
		if page, err := parseListing([]byte(text)); err != nil && page.Entries != nil {
			t.Errorf("got entries and %v", err)
		}
	})
}
