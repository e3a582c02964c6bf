package sitemap

import (
	"errors"
	"fmt"
	"os"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/result"
	"pipecrawl/internal/result/outbound"
	"pipecrawl/internal/store/crawldir"
)

// External writes the tables of a site's outbound links into dir, and a sitemap of the pages that link out.
func External(in *record.Reader, dir string, format Format, warn Warn) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	defer lockDir(dir)()
	links := func(visit func(*record.Record) error) error { return eachOutbound(in, visit) }
	pages := func(add func(url string) error) error { return outbound.Write(links, dir, add) }
	return WriteLinkingPages(dir, format, warn, pages)
}

// WriteLinkingPages replaces the sitemap of the pages that link out, which each gives in any order.
func WriteLinkingPages(dir string, format Format, warn Warn, each func(add func(url string) error) error) error {
	pages, to := newListing(), place{dir, crawldir.OutboundSitemap}
	defer pages.close()
	err := each(func(url string) error {
		if weburl.HasSecret(url) {
			return nil
		} else if !result.Fits(url) {
			pages.refuse(url)
			return nil
		}
		return pages.add(url, "", nil)
	})
	if err != nil {
		return err
	}
	if listed, err := pages.write(to, format, warn); err != nil || listed > 0 {
		return err
	}
	return to.remove() // the protocol has no empty sitemap
}

// eachOutbound calls visit for the links to other domains, with From in canonical form.
func eachOutbound(in *record.Reader, visit func(*record.Record) error) error {
	var written, page string // of the last link
	return eachRecord(in, func(link *record.Record) error {
		switch {
		case !link.External || link.Kind == record.KindSitemap:
			return nil
		case link.From == "":
			return malformed{errors.New(`the outbound link has no "from"`)}
		case link.From != written:
			url, err := canonical(link.From)
			if err != nil {
				return malformed{fmt.Errorf(`"from": %w`, err)}
			}
			written, page = link.From, url
		}
		link.From = page
		return visit(link)
	})
}
