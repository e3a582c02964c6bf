package fetch

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/dev/testsite"
)

// BenchmarkManual fetches Debian's openjdk-17-doc from nginx, for a profile of fetch alone.
func BenchmarkManual(b *testing.B) {
	const root = "/usr/share/doc/openjdk-17-jre-headless/api"
	if _, err := exec.LookPath("nginx"); err != nil {
		b.Skip(err)
	}
	nginx, err := testsite.StartNginx(b.TempDir(), root, "")
	if err != nil {
		b.Fatal(err)
	}
	defer nginx.Close()
	var urls strings.Builder
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			fmt.Fprintf(&urls, "%s/%s\n", nginx.URL, path)
		}
		return err
	})
	if err != nil {
		b.Skip(err)
	}
	out, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer out.Close()
	for b.Loop() {
		opts := web.Defaults()
		opts.State = b.TempDir()
		client, err := web.New(opts)
		if err == nil {
			err = Run(b.Context(), record.Open(nil, strings.NewReader(urls.String()), nil), out, client, Options{})
		}
		if err != nil || client.Close() != nil {
			b.Fatal(err)
		}
	}
}
