package render

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/web"
	"pipecrawl/internal/page/htmldoc"
)

// Timeouts for a page that must not reach its own, and for one that must.
const (
	patient = time.Minute
	brief   = 4 * time.Second
)

func fetched(url, body string) record.Record {
	return record.Record{URL: url, Status: 200, Type: "text/html", Body: []byte("<!DOCTYPE html>" + body)}
}

func newTestPool(t *testing.T, timeout time.Duration, change ...func(*web.Options)) *pool {
	needBrowser(t)
	t.Parallel()
	options := web.Defaults()
	for _, f := range change {
		f(&options)
	}
	client, err := web.New(options)
	if err != nil {
		t.Fatal(err)
	}
	p := newPool(client, Options{Tabs: 3, Timeout: timeout})
	t.Cleanup(p.close)
	return p
}

func renderAll(t *testing.T, p *pool, pages []record.Record) {
	t.Helper()
	var tabs errgroup.Group
	tabs.SetLimit(p.opts.Tabs)
	for i := range pages {
		tabs.Go(func() error { return p.render(t.Context(), &pages[i]) })
	}
	if err := tabs.Wait(); err != nil {
		t.Fatal(err)
	}
}

// linksOf returns the targets that extract would find, sorted and parted by spaces.
func linksOf(page *record.Record) string {
	doc := new(htmldoc.Parser).Parse(page)
	base := weburl.NewBase(page.URL, nil)
	base = base.Rebase(doc.Base)
	var targets []string
	for _, link := range doc.Links {
		url, _ := base.Resolve(link.Href)
		targets = append(targets, weburl.Target(url))
	}
	slices.Sort(targets)
	return strings.Join(slices.Compact(targets), " ")
}
