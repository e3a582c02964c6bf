package sitemap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"pipecrawl/internal/durable"
	"pipecrawl/internal/record"
	"pipecrawl/internal/web"
)

// A spool is a response's body in a file without a name. Whoever reads our
// output may take hours over it, and no server would keep a connection for that.
type spool struct {
	file *os.File
	url  string // where the redirects ended
	cut  error  // why the body ended early, if it did
}

// Read ends as the body did.
func (s *spool) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	if err == io.EOF && s.cut != nil {
		err = s.cut
	}
	return n, err
}

func (s *spool) Close() error { return s.file.Close() }

// download asks again for a body that is cut short, and in the end takes what came.
func download(ctx context.Context, client *web.Client, req web.Request) (*spool, error) {
	for retries := client.Options().Retries; ; retries-- {
		s, err := downloadOnce(ctx, client, req)
		if err != nil || retries == 0 || word(s.cut) != record.ErrorBody {
			return s, err
		}
		_ = s.Close() // of no use now
	}
}

func downloadOnce(ctx context.Context, client *web.Client, req web.Request) (*spool, error) {
	resp, err := client.Follow(ctx, req)
	if err != nil {
		return nil, asUnreadable(err)
	}
	defer func() { _ = resp.Body.Close() }() // only read from
	if resp.Status/100 != 2 {
		return nil, unreadable{statusError(resp.Status)}
	}
	s := &spool{url: resp.URL}
	if s.file, err = durable.Scratch(""); err != nil {
		return nil, err
	}
	if err = cmp.Or(s.fill(resp.Body), ctx.Err()); err != nil {
		_ = s.Close() // of no use now
		return nil, err
	}
	return s, nil
}

func (s *spool) fill(body io.Reader) error {
	source := &limited{r: body, left: maxReadSize}
	if _, err := io.Copy(s.file, source); err != nil && !errors.Is(err, source.err) {
		return err
	}
	if source.err != io.EOF {
		s.cut = source.err
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

type statusError int

func (s statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s))))
}

// word returns the record.Error value of the client's final word on a URL, or "" for any other error.
func word(err error) string {
	if final := (*web.Error)(nil); errors.As(err, &final) && !errors.Is(err, web.ErrPending) {
		return final.Word
	}
	return ""
}

// asUnreadable marks the errors of the client that are the URL's own.
func asUnreadable(err error) error {
	switch word(err) {
	case "":
		return err
	case record.ErrorRobots:
		return unreadable{fmt.Errorf("robots.txt forbids it: %w", err)}
	}
	return unreadable{err}
}

// absent reports whether an error means that there is no sitemap at a guessed
// URL, rather than a broken one. A site may send the guess anywhere, as to a sign-in page.
func absent(err error) bool {
	var status statusError
	if errors.As(err, &status) {
		return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	}
	return errors.Is(err, errNotSitemap) || word(err) == record.ErrorRobots || word(err) == record.ErrorRedirectLoop
}
