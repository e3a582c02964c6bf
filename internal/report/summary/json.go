package summary

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
	"pipecrawl/internal/store/crawldir"
)

// WriteJSON writes each summary as one flat object on one line.
func WriteJSON(w io.Writer, all []*Summary) error {
	for _, s := range all {
		if _, err := fmt.Fprintf(w, "{%s}\n", strings.Join(s.object(), ",")); err != nil {
			return err
		}
	}
	return nil
}

func (s *Summary) object() object {
	var o object
	o.add("site", s.Site()).add("url", s.Start).add("dir", s.Path())
	o.add("state", s.State()).add("complete", s.State() == crawldir.Complete).add("verdict", s.Verdict()).add("go_on", s.GoOn())
	o.add("started", timestamp(s.Started)).add("finished", timestamp(s.Finished)).add("seconds", round(s.seconds()))
	o.add("levels", s.Levels-s.RetryLevels).add("pages", s.Pages).add("pending", s.pending()).add("internal_urls", s.InternalURLs)
	o.add("redirects", s.Verdicts[verdict.Redirect]).add("dead", s.Dead.Total()).add("refused", s.Verdicts[verdict.Refused])
	o.add("unchecked", s.Verdicts[verdict.Unchecked]).add("unchanged", s.Unchanged).add("failure", s.Failure).add("caveat", s.Caveat())
	o.add("indexable", s.Indexable).add("noindex", s.NoIndex.Count).add("left_out", s.LeftOut.Total()).add("redirects_away", s.LeftScope.Count)
	o.add("unread_sitemaps", s.Unread.Count).add("unread_sitemap_urls", strings.Join(s.unreadURLs, " "))
	o.add("held", s.heldURLs()).add("held_patterns", len(s.Held))
	o.add("needs_js", s.NeedsJS.Count).add("blocked", s.Blocked.Count).add("truncated", s.Truncated.Count)
	if l := s.Links; l != nil {
		var top []string
		for _, d := range l.Top {
			top = append(top, d.Name)
		}
		o.add("internal_links", l.Internal).add("external_references", l.References).add("ratio", round(Ratio(l.References, s.InternalURLs)))
		o.add("external_domains", l.Domains).add("top_domains", strings.Join(top, " "))
		addCounts(&o, "skipped_", l.Skipped)
	}
	for _, skip := range slices.Sorted(maps.Keys(s.NotFollowed)) {
		o.add("not_followed_"+strings.ReplaceAll(skip, "-", "_"), s.NotFollowed[skip].Count)
	}
	if s.Changes != nil {
		o.add("changes", s.Changes.Headline())
		addCounts(&o, "change_", Counts[string](s.Changes.Counts))
	}
	addCounts(&o, "left_out_", s.LeftOut)
	addCounts(&o, "status_", s.Statuses)
	addCounts(&o, "error_", s.Errors)
	addCounts(&o, "checked_", s.Checks)
	return o
}

// An object is JSON members in the order in which they were added.
type object []string

func (o *object) add(name string, value any) *object {
	*o = append(*o, report.JSON(name)+":"+report.JSON(value))
	return o
}

func addCounts[K int | string](o *object, prefix string, counts Counts[K]) {
	for _, value := range counts.Ranked() {
		o.add(prefix+strings.ReplaceAll(fmt.Sprint(value), "-", "_"), counts[value])
	}
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func timestamp(t time.Time) string { return textIf(!t.IsZero(), t.UTC().Format(time.RFC3339)) }
