package sitemap

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/store/durable"
)

// A spool is a response's body in a file without a name. Whoever reads our
// output may take hours over it, and no server would keep a connection for that.
type spool struct {
	file *os.File
	sum  hash.Hash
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
		if err != nil {
			return nil, err
		}
		if f := failureOf(s.cut); retries == 0 || f == nil || f.Word != record.ErrorBody {
			return s, nil
		}
		_ = s.Close() // of no use now
	}
}

func downloadOnce(ctx context.Context, client *web.Client, req web.Request) (*spool, error) {
	resp, err := client.Follow(ctx, req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }() // only read from
	if resp.Status/100 != 2 {
		return nil, statusFailure(resp.Status)
	}
	s := &spool{url: resp.URL, sum: sha256.New()}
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
	if _, err := io.Copy(io.MultiWriter(s.file, s.sum), source); err != nil && !errors.Is(err, source.err) {
		return err
	}
	if source.err != io.EOF {
		s.cut = source.err
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return err
}

// breaksOff returns a failure if the sitemap is not all there, as when it was read while being written. It rewinds the spool.
func (s *spool) breaksOff() (f *failure, _ error) {
	if err := parse(s, func(entry) error { return nil }); errors.Is(err, errCutShort) || errors.Is(err, io.ErrUnexpectedEOF) || failureOf(err) != nil {
		f = parseFailure(err, 0)
	}
	_, err := s.file.Seek(0, io.SeekStart)
	return f, err
}
