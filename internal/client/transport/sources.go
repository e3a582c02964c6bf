package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"pipecrawl/internal/base/cli"
	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/folder"
	"pipecrawl/internal/client/warc"
)

// openSources sets up what answers in place of the network, and the archive.
func (t *Transport) openSources() (err error) {
	switch o := t.opts; {
	case o.Replay != "" && (o.Root != "" || o.WARC != ""):
		return cli.Usagef("--replay goes with neither --root nor --warc")
	case o.Root == "" && o.RootURL != "":
		return cli.Usagef("--root-url needs --root")
	case o.Root != "":
		// Without a URL the folder is checked now, and opened for the first URL that is asked for.
		if t.folder, err = folder.Open(o.Root, cmp.Or(o.RootURL, "http://localhost/")); err != nil {
			return err
		}
	case o.Replay != "":
		if t.replay, err = warc.NewReplay(o.Replay, t.limits.State); err != nil {
			return fmt.Errorf("--replay: %w", err)
		}
	}
	if t.opts.WARC != "" {
		t.archive = warc.NewWriter(t.opts.WARC)
	}
	return nil
}

// folderOf returns the folder if it holds a URL. Without --root-url, that stands for the root of the first site that is asked for.
func (t *Transport) folderOf(url string) *folder.Folder {
	if t.opts.Root == "" {
		return nil
	}
	t.placeFolder.Do(func() {
		if t.opts.RootURL == "" {
			t.folder = t.folder.At(weburl.Origin(url) + "/")
		}
	})
	if !t.folder.Holds(url) {
		return nil
	}
	return t.folder
}

// Local reports whether a canonical URL is answered from a folder or an archive, and so by no host.
func (t *Transport) Local(url string) bool { return t.replay != nil || t.folderOf(url) != nil }

// answer gives a request to its source.
func (t *Transport) answer(ctx context.Context, req Request) (_ *Response, err error) {
	var raw *http.Response
	started := time.Now()
	if t.replay != nil {
		raw, err = t.replay.Answer(ctx, req.Method, req.URL, req.Body)
	} else if f := t.folderOf(req.URL); f != nil {
		raw, err = f.Answer(req.Method, req.URL)
	} else {
		return t.overNetwork(ctx, req)
	}
	if errors.Is(err, warc.ErrAbsent) || errors.Is(err, folder.ErrOutside) {
		return nil, unchecked(err)
	} else if err != nil {
		return nil, err
	}
	return newResponse(req.URL, raw, newBody(ctx, t.limits.Timeout), started), nil
}

func unchecked(cause error) *Error {
	return &Error{Word: record.ErrorUnchecked, Detail: cause.Error(), Final: true}
}

// Decode returns the body of a stored answer, decompressed.
func Decode(stored *http.Response) *Body {
	b := newBody(context.Background(), time.Hour)
	b.attach(stored)
	return b
}
