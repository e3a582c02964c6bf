package audit

import (
	"slices"
)

// A need is something that a check cannot run without.
type need struct {
	met     func(*run) bool
	lacking string
}

var (
	needPages   = need{func(r *run) bool { return r.Pages > 0 }, "no HTML page could be read"}
	needContent = need{func(r *run) bool { return r.Indexable > 0 }, "no page is indexable"}
	needFacts   = need{func(r *run) bool { return r.counts.oldPages < r.Pages }, "an earlier version read the pages; crawl with --again"}
	needLinks   = need{func(r *run) bool { return r.Answered > 0 && !r.crawl.Settings.List }, "no page's links were followed"}

	needAudit     = need{func(r *run) bool { return r.crawl.Settings.Audit }, "crawl with --audit"}
	needAssets    = need{func(r *run) bool { return r.crawl.Settings.Assets }, needAudit.lacking}
	needFragments = need{func(r *run) bool { return r.crawl.Settings.Fragments }, needAudit.lacking}
	needRendering = need{func(r *run) bool { return r.crawl.Settings.Render }, "crawl with --render"}
	needOutbound  = need{func(r *run) bool { return r.counts.outbound == 0 || r.counts.outboundAnswered > 0 }, "crawl with --check-external"}

	needServer   = need{func(r *run) bool { return !r.crawl.Settings.Offline() }, "no server was asked"}
	needNotFound = need{func(r *run) bool {
		return r.crawl.Outcome != "" && (r.counts.notFound > 0 || r.crawl.Settings.Root != "")
	}, "the site's answer for a missing page is not known"}

	needSitemapsRead = need{func(r *run) bool { return r.crawl.SitemapsRead }, "the site's sitemaps were not read"}
	needSitemap      = need{func(r *run) bool { return r.counts.entries > 0 }, "no sitemap of the site was found or read"}
	needOwnEntries   = need{func(r *run) bool {
		return r.counts.crawledEntries > 0 || r.counts.entries == 0 || r.crawl.Settings.Root != ""
	},
		"the sitemap lists no URL of this crawl"}
	needAnySitemap   = need{func(r *run) bool { return r.counts.entries+r.counts.unread > 0 }, needSitemap.lacking}
	needWholeSitemap = need{func(r *run) bool { return r.counts.unread == 0 }, "a sitemap could not be read"}
	needInventory    = need{func(r *run) bool { return r.counts.entries > 0 || r.crawl.Settings.Root != "" }, needSitemap.lacking}
	needEveryLink    = need{func(r *run) bool { return r.crawl.Exhaustive() }, "not every link was followed"}
)

// LacksOption reports whether no check could run, each for want of an option of crawl.
func (a *Audit) LacksOption() bool {
	return !slices.ContainsFunc(a.Results, func(r *Result) bool {
		return !slices.Contains([]string{needAudit.lacking, needOutbound.lacking, needLog.lacking, needRendering.lacking}, r.NotRun)
	})
}

// lacks says why a check cannot run, or returns "".
func (r *run) lacks(needs []need) string {
	for _, n := range needs {
		if !n.met(r) {
			return n.lacking
		}
	}
	return ""
}
