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

// Answer returns what a static host would answer to a request for a canonical URL that the folder holds.
func (f *Folder) Answer(method, url string) (*http.Response, error) {
	resp := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}
	name, redirect, err := f.resolve(url)
	switch {
	case err != nil:
		return nil, err
	case redirect != "":
		resp.StatusCode = http.StatusMovedPermanently
		resp.Header.Set("Location", redirect)
	case name == "":
		resp.StatusCode = http.StatusNotFound
	case method != http.MethodGet && method != http.MethodHead:
		resp.StatusCode = http.StatusMethodNotAllowed
	default:
		return resp, f.attach(resp, name)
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
