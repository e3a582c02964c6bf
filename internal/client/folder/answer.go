package folder

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// ErrOutside is the cause of the error for a file that a symbolic link brings in from elsewhere.
var ErrOutside = errors.New("a symbolic link leads out of the folder; copy the folder with `cp -RL` to have it read")

// ErrProxied is the cause of the error for a URL that a rule hands to another server.
var ErrProxied = errors.New("the folder's " + rulesFile + " passes it on")

// Answer returns what a static host would answer to a request for a canonical URL that the folder holds.
func (f *Folder) Answer(method, url string) (*http.Response, error) {
	o, err := f.decide(url)
	resp := &http.Response{StatusCode: o.status, Header: http.Header{}, Body: http.NoBody}
	switch {
	case err != nil:
		return nil, err
	case o.location != "":
		resp.Header.Set("Location", o.location)
	case o.file == "":
	case method != http.MethodGet && method != http.MethodHead:
		resp.StatusCode = http.StatusMethodNotAllowed
	default:
		return resp, f.attach(resp, o.file)
	}
	return resp, nil
}

// attach makes a file the body of an answer.
func (f *Folder) attach(resp *http.Response, name string) error {
	real, err := filepath.EvalSymlinks(filepath.Join(f.dir, name))
	if err != nil {
		return err
	}
	if inside, err := filepath.Rel(f.dir, real); err != nil || !filepath.IsLocal(inside) {
		return fmt.Errorf("%s: %w", name, ErrOutside)
	}
	info, err := os.Stat(real)
	if err != nil {
		return err
	}
	// The type goes without a charset, so that the file's own declaration counts.
	if media, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";"); media != "" {
		resp.Header.Set("Content-Type", media)
	}
	resp.ContentLength = info.Size()
	resp.Body, err = os.Open(real)
	return err
}
