package driver

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/durable"
)

// seeds is the list of --seeds in canonical form. It is read once, before the
// directory is known: it may be a pipe, and its first URL may name the directory.
type seeds struct {
	spool *os.File
	first string
	sites []string // origins, with their credentials
	sum   string   // stands for the list among the saved options

	hasSecret bool // a token in some URL
}

func readSeeds(in *record.Reader) (*seeds, error) {
	spool, err := durable.Scratch("")
	if err != nil {
		return nil, err
	}
	s, sum, sites := &seeds{spool: spool}, sha256.New(), map[string]string{}
	w := bufio.NewWriter(io.MultiWriter(spool, sum))
	err = in.Each(func(seed *record.Record) error {
		if _, err := weburl.Parse(seed.URL); err != nil {
			return fmt.Errorf("%.80q is %w", seed.URL, err)
		}
		if s.first == "" {
			s.first = seed.URL
		}
		s.hasSecret = s.hasSecret || weburl.HasSecret(seed.URL)
		if root := weburl.Origin(seed.URL) + "/"; sites[root] == "" || seed.User != nil {
			sites[root] = withCredentials(root, seed.User)
		}
		_, err := w.WriteString(seed.URL + "\n")
		return err
	})
	if err == nil && s.first == "" {
		err = errors.New("the file names no URL")
	}
	if err == nil {
		err = w.Flush()
	}
	s.sites, s.sum = slices.Sorted(maps.Values(sites)), fmt.Sprintf("sha256:%x", sum.Sum(nil))
	return s, err
}

func (s *seeds) copyTo(w io.Writer) error {
	if _, err := s.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, s.spool)
	return err
}

func withCredentials(canonical string, user *url.Userinfo) string {
	if user == nil {
		return canonical
	}
	return strings.Replace(canonical, "://", "://"+user.String()+"@", 1)
}
