package many

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/store/crawldir"
)

// maxSites is the most that one directory takes: their paths must fit the command line of one report.
const maxSites = 10_000

// longestName leaves room, within a file name's 255 bytes, for the endings of the work files.
const longestName = 200

// A site is one crawl: its directory's name and its start URLs.
type site struct {
	name   string
	starts []record.Record
}

// readStarts returns the URLs of a sites file. The reader names the lines that hold none.
func readStarts(in *record.Reader) ([]record.Record, error) {
	defer in.Close()
	var starts []record.Record
	for {
		line, err := in.Line()
		if errors.Is(err, io.EOF) {
			return starts, nil
		} else if err != nil {
			return nil, err
		}
		var start record.Record
		if err = line.Parse(&start); err == nil {
			_, _, err = weburl.Typed(start.URL) // a JSON record keeps a bad URL
		}
		if err == nil {
			starts = append(starts, record.Record{URL: start.URL, User: start.User})
		} else if err := in.Malformed(line, err); err != nil {
			return nil, err
		}
	}
}

// group makes one crawl of the URLs that would share a host, so that no host
// gets double the pace. hasSubdomains tells whether the crawl of that name takes in a
// whole domain. The order of the lines does not matter.
func group(starts []record.Record, hasSubdomains func(name string) bool) []site {
	byName := map[string][]record.Record{}
	for _, start := range starts {
		name := dirName(domainAndPort(start.URL))
		if !hasSubdomains(name) {
			name = dirName(weburl.Site(start.URL))
		}
		byName[name] = append(byName[name], start)
	}
	var sites []site
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		// Of two lines for one URL the first counts, so that must be the one with credentials.
		slices.SortFunc(byName[name], func(a, b record.Record) int {
			return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(b.User.String(), a.User.String()))
		})
		sites = append(sites, site{name, byName[name]})
	}
	return sites
}

// domainAndPort names what --subdomains lets a crawl reach.
func domainAndPort(url string) string {
	site := weburl.Site(url)
	if i := strings.LastIndex(site, weburl.Domain(url)); i > 0 && site[i-1] == '.' {
		return site[i:]
	}
	return site
}

// dirName escapes whatever a shell, xargs or a file system would not take as
// it is, and the names that the directory uses itself. No two sites get one name.
func dirName(site string) string {
	var name strings.Builder
	for i, c := range []byte(site) {
		plain := 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || i > 0 && strings.IndexByte(".-_:", c) >= 0
		if plain && (i > 0 || site != crawldir.Report) {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	if name.Len() == 0 || name.Len() > longestName {
		return fmt.Sprintf("%.100s+%x", name.String(), sha256.Sum256([]byte(site)))
	}
	return name.String()
}
