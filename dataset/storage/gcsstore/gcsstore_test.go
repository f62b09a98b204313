package gcsstore

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"github.com/chevron/chevron/dataset/storage"
	"github.com/chevron/chevron/internal/fileio/bucket"
	"github.com/chevron/chevron/internal/fileio/stores"
	"github.com/chevron/chevron/internal/testutil/storagetest"
)

const name = "gs://bucket/file"

func serve(t *testing.T, handler http.Handler) storage.Store {
	storagetest.ServeGCS(t, handler)
	return New(Options{})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadLinks(t *testing.T) {
	const folder = "gs://bucket/a folder"
	storagetest.CheckBadLinks(t, folder, func(t *testing.T, link *storagetest.Link) storage.Store {
		link.Server = newMock()
		return serve(t, link)
	})
}

func TestAnUploadGoesOnFromWhatTheServerKept(t *testing.T) {
	server := newMock()
	server.keeps = 3 << 20
	want := storagetest.Noise(1, 2*bucket.PartSize)
	check(t, stores.WriteFile(t.Context(), serve(t, server), name, want, false))
	if !bytes.Equal(server.objects["file"].data, want) {
		t.Error("the bytes differ")
	}
}

func TestADamagedUploadIsRefusedAndCancelled(t *testing.T) {
	server := newMock()
	store := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, []byte("zzzzzzzz"), []byte("zzzzzzzy"), 1)))
		server.ServeHTTP(w, r)
	}))
	for _, size := range []int{10, bucket.PartSize + 1} {
		err := stores.WriteFile(t.Context(), store, name, bytes.Repeat([]byte("z"), size), true)
		if !strings.Contains(fmt.Sprint(err), "CRC32C") || len(server.objects)+len(server.sessions) > 0 {
			t.Errorf("%d bytes: got %v, and %d uploads are left", size, err, len(server.sessions))
		}
	}
}

func TestAMissingBucketIsNoMissingFile(t *testing.T) {
	storagetest.CheckMissingBucket(t, serve(t, newMock()), "gs://other/file", "the bucket does not exist")
}

func TestCredentials(t *testing.T) {
	keyFile := func(t *testing.T, endpoint, refreshToken string) {
		path := filepath.Join(t.TempDir(), "key.json")
		key, err := json.Marshal(map[string]string{
			"type": "authorized_user", "client_id": "test", "client_secret": "test", "refresh_token": refreshToken,
			"token_uri": endpoint + "/token",
		})
		check(t, err)
		check(t, os.WriteFile(path, key, 0o600))
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
	}
	for source, c := range map[string]struct {
		set           func(t *testing.T, endpoint string, opts *Options)
		sent, refusal string
	}{
		"emulator": {set: func(t *testing.T, endpoint string, _ *Options) {
			t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(endpoint, "http://"))
			t.Setenv("CLOUDSDK_AUTH_ACCESS_TOKEN", "unused")
		}},
		"public": {set: func(t *testing.T, _ string, _ *Options) { t.Setenv("GS_NO_SIGN_REQUEST", "YES") }},
		"token": {sent: "Bearer given", set: func(t *testing.T, _ string, _ *Options) {
			t.Setenv("CLOUDSDK_AUTH_ACCESS_TOKEN", "given\n")
		}},
		"option": {sent: "Bearer option", set: func(_ *testing.T, _ string, opts *Options) {
			opts.Credentials = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "option"})
		}},
		"file": {sent: "Bearer of-user", set: func(t *testing.T, endpoint string, _ *Options) {
			keyFile(t, endpoint, "good")
		}},
		"revoked": {refusal: "invalid_grant", set: func(t *testing.T, endpoint string, _ *Options) {
			keyFile(t, endpoint, "revoked")
		}},
		"none": {refusal: "gcloud auth application-default login", set: func(*testing.T, string, *Options) {}},
	} {
		t.Run(source, func(t *testing.T) {
			server := newMock()
			var issued atomic.Int32
			endpoint := storagetest.ServeGCS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				switch {
				case r.URL.Path == "/token" && r.FormValue("refresh_token") == "good":
					issued.Add(1)
					fmt.Fprint(w, `{"access_token": "of-user", "token_type": "Bearer", "expires_in": 3600}`)
				case r.URL.Path == "/token":
					w.WriteHeader(http.StatusBadRequest)
					fmt.Fprint(w, `{"error": "invalid_grant"}`)
				case r.Header.Get("Authorization") != c.sent:
					refuse(w, http.StatusUnauthorized, "other credentials")
				default:
					server.ServeHTTP(w, r)
				}
			}))
			t.Setenv("STORAGE_EMULATOR_HOST", "")
			var opts Options
			c.set(t, endpoint, &opts)
			store := New(opts)
			err := stores.WriteFile(t.Context(), store, name, []byte("x"), true)
			if err == nil {
				_, err = store.Stat(t.Context(), name)
			}
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) ||
				errors.Is(err, fs.ErrNotExist) || issued.Load() > 1 {
				t.Errorf("got %v, after %d tokens", err, issued.Load())
			}
		})
	}
}

func TestRequesterPays(t *testing.T) {
	server := newMock()
	store := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("userProject") != "mine" {
			refuse(w, http.StatusBadRequest, "Bucket is a requester pays bucket but no user project provided.")
			return
		}
		server.ServeHTTP(w, r)
	}))
	if _, err := store.Stat(t.Context(), name); !strings.Contains(fmt.Sprint(err), "GS_USER_PROJECT") {
		t.Errorf("got %v", err)
	}
	t.Setenv("GS_USER_PROJECT", "mine")
	store = New(Options{})
	check(t, stores.WriteFile(t.Context(), store, name, []byte("x"), true))
	_, err := stores.ReadFile(t.Context(), store, name, storage.UnknownSize)
	check(t, err)
}

func TestARefusalShowsNoToken(t *testing.T) {
	storagetest.ServeGCS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusForbidden, "not for "+r.Header.Get("Authorization"))
	}))
	store := New(Options{Credentials: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "very-secret"})})
	_, err := store.Stat(t.Context(), name)
	want := name + ": the server answered 403 Forbidden: not for Bearer ***"
	if fmt.Sprint(err) != want || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestAKeyInPlaceOfItsFileIsNotShown(t *testing.T) {
	storagetest.ServeGCS(t, newMock())
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", `{"type": "service_account", "private_key": "hidden"}`)
	_, err := New(Options{}).Stat(t.Context(), name)
	message := fmt.Sprint(err)
	if !strings.Contains(message, "file that it names") || strings.Contains(message, "hidden") {
		t.Errorf("got %v", err)
	}
}

func TestReservedCharactersOfANameAreEscaped(t *testing.T) {
	store := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if got := r.URL.EscapedPath(); got != "/storage/v1/b/bucket/o/k%3Da%2Bb%20%26%24%40%3A%2Ff" {
			t.Errorf("got %s", got)
		}
	}))
	check(t, store.Delete(t.Context(), "gs://bucket/k=a+b &$@:/f"))
}
