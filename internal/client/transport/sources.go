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
	case o.Preview != "" && (o.Root != "" || o.Replay != ""):
		return cli.Usagef("--preview goes with neither --root nor --replay")
	case o.Root == "" && o.Fallback != "":
		return cli.Usagef("--fallback needs --root")
	case o.Preview != "":
		site, _, _ := weburl.Typed(o.RootURL) // or it is placed later
		if t.preview, err = weburl.ParsePreview(o.Preview, site); err != nil {
			return cli.Usagef("--preview: %v", err)
		}
	case o.Root == "" && o.RootURL != "":
		return cli.Usagef("--root-url needs --root or --preview")
	case o.Root != "":
		// Without a URL the folder is checked now, and opened for the first URL that is asked for.
		if t.folder, err = folder.Open(o.Root, cmp.Or(o.RootURL, "http://localhost/"), o.Fallback); err != nil {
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

// place lets a folder or a preview without --root-url stand for the first site that is asked for.
func (t *Transport) place(url string) {
	t.placeOnce.Do(func() {
		if t.preview = t.preview.At(url); t.folder != nil && t.opts.RootURL == "" {
			t.folder = t.folder.At(weburl.Origin(url) + "/")
		}
	})
}

// folderOf returns the folder if it holds a URL.
func (t *Transport) folderOf(url string) *folder.Folder {
	if t.place(url); t.folder == nil || !t.folder.Holds(url) {
		return nil
	}
	return t.folder
}

// Preview returns the site's preview, which is the zero value if there is none. It takes the URL that is asked for.
func (t *Transport) Preview(url string) weburl.Preview {
	t.place(url)
	return t.preview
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
	} else if req.From = t.preview.Served(req.From); t.preview.Holds(req.URL) {
		return t.fromPreview(ctx, req, t.preview)
	} else {
		return t.overNetwork(ctx, req)
	}
	if errors.Is(err, warc.ErrAbsent) || errors.Is(err, folder.ErrOutside) || errors.Is(err, folder.ErrProxied) {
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
