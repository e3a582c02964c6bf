package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"pipecrawl/internal/dev/testsite"
)

// rounds measures a second round in which nothing has changed, against the first.
func (b *bench) rounds() error {
	nginx, err := testsite.StartNginx(b.scratch, javaManual, "")
	if err != nil {
		return err
	}
	defer nginx.Close()
	for _, flags := range [][]string{{"--no-report"}, nil} {
		if err := b.twoRounds(fmt.Sprint("manual ", flags), append(flags, nginx.URL+"/index.html")); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) newsRounds() error {
	url, server, err := serve("127.0.0.1", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const tag = `"1"`
		w.Header().Set("Etag", tag)
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		testsite.Newsroom(newsArticles).ServeHTTP(w, r)
	}))
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	return b.twoRounds("news", []string{url})
}

func (b *bench) twoRounds(name string, args []string) error {
	var first []byte
	m, err := b.race(
		contestant{name: name, command: b.crawl(args...), check: func(dir string) (err error) {
			first, err = os.ReadFile(filepath.Join(dir, "crawl", "urls.txt"))
			return err
		}},
		contestant{name: "  --again", command: b.crawl("--again"), goesOn: true, check: func(dir string) error {
			second, err := os.ReadFile(filepath.Join(dir, "crawl", "urls.txt"))
			if err == nil && !slices.Equal(first, second) {
				err = errors.New("its urls.txt differs from the first round's")
			}
			return err
		}},
	)
	if err == nil {
		b.printf("the second round takes %.2f times the time and %.2f times the memory\n", ratio(m[1].wall, m[0].wall), ratio(m[1].memory, m[0].memory))
	}
	return err
}
