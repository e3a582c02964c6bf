package summary

import (
	"cmp"
	"fmt"
	"slices"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/client/health"
	"pipecrawl/internal/page/verdict"
	"pipecrawl/internal/report"
)

// A limit is a reason why the crawl, or its sitemap, has fewer pages than the site may have.
type limit struct {
	label    string
	what     string // a clause; "" if it does not apply
	help     string
	examples []string
	severe   bool // without it the result would mislead, so it goes into the first line
}

// skips are the reasons for not following a link that a user can change.
var skips = []struct{ skip, what, help string }{
	{record.SkipNofollow, "URL(s) (is|are) linked only as nofollow", "--follow-nofollow takes those in"},
	{record.SkipAction, "URL(s) look(s|) like (an action|actions), such as signing out or deleting, and (was|were) not requested", "--follow-actions requests them"},
	{record.SkipExcluded, "URL(s) (was|were) left out by --include or --exclude", ""},
	{record.SkipDepth, "URL(s) (is|are) beyond --max-depth", ""},
	{record.SkipOtherHost, "URL(s) (is|are) on (another host|other hosts) of the domain", "--subdomains takes those in"},
	{record.SkipTrap, "URL(s) (is|are) shaped like a crawler trap", ""},
}

// nearlyAll reports whether a part is nine tenths of the whole.
func nearlyAll(part, whole int) bool { return part > 0 && 10*part >= 9*whole }

// share writes "all 20 pages are" or "30 of 31 pages are".
func share(part, whole int, noun, words string) string {
	words = " " + report.Inflect(part, words)
	switch {
	case whole == 1:
		return "the only " + noun + words
	case part == whole:
		return "all " + report.Count(whole, noun+"(s)") + words
	}
	return report.Number(part) + " of " + report.Count(whole, noun+"(s)") + words
}

func (s *Summary) limits() []limit {
	all := []limit{s.uncheckedLimit(), s.unreadLimit(), s.challengeLimit(), s.refusalLimit(), s.noIndexLimit(), s.canonicalLimit(), s.elsewhereLimit(), s.lonePageLimit(), s.shellLimit()}
	onlyStart := s.Ended() && s.InternalURLs <= max(len(s.Sites), 1)
	for _, row := range skips {
		urls := s.NotFollowed[row.skip]
		l := limit{"limits", textIf(urls.Count > 0, report.Count(urls.Count, row.what)), row.help, urls.First, onlyStart && row.skip != record.SkipDepth}
		if row.skip == record.SkipExcluded && onlyStart && len(s.Settings.Include) > 0 {
			l.help = fmt.Sprintf("--include is matched against the whole URL, which starts with %s/", weburl.Origin(s.Start))
		}
		if row.skip == record.SkipAction {
			l.label = "actions"
		}
		all = append(all, l)
	}
	if n := s.LeftScope.Count; n > 0 {
		all = append(all, limit{"limits", report.Count(n, "redirect(s) lead(s|) to another domain"), "--site URL takes a site in", s.LeftScope.First, onlyStart})
	}
	return slices.DeleteFunc(all, func(l limit) bool { return l.what == "" })
}

func (s *Summary) unreadLimit() limit {
	n := s.Unread.Count
	return limit{"unread", textIf(n > 0, report.Count(n, "sitemap(s) could not be read")), report.Inflect(n, "pages that only (it lists|they list) are missing"), s.Unread.First, true}
}

func (s *Summary) challengeLimit() limit {
	n := s.Errors[record.ErrorChallenge]
	return limit{
		label: "firewall", what: textIf(n > 0, "a firewall is blocking the crawler on "+report.Count(n, "URL(s)")), severe: nearlyAll(n, s.Pages),
		help: health.FirewallAdvice,
	}
}

var refusalHelp = map[string]string{
	verdict.Answer(0, record.ErrorRobots):    "if the site is yours, --ignore-robots requests them",
	verdict.Answer(0, record.ErrorThrottled): "--delay slows the crawl down",
	verdict.Answer(0, record.ErrorPrivate):   "--allow-private requests them",
	verdict.Answer(0, record.ErrorProxy):     "check --proxy",
	verdict.Answer(401, ""):                  "--header or --cookies signs in",
	verdict.Answer(403, ""):                  "--header or --cookies signs in, or the site's owner can let the crawler's User-Agent through",
}

// refusalLimit applies when over half of the URLs were refused. Fewer are only counted, in the row "refused".
func (s *Summary) refusalLimit() limit {
	n := s.Refused.Total()
	if 2*n <= s.Pages || n == s.Errors[record.ErrorChallenge] {
		return limit{}
	}
	return limit{label: "limits", what: share(n, s.Pages, "URL", "(was|were) refused"), help: refusalHelp[s.Refused.Ranked()[0]], severe: nearlyAll(n, s.Pages) || s.InternalURLs <= 1}
}

func (s *Summary) lonePageLimit() limit {
	help := "if that is a maintenance page or a placeholder, crawl again later with --again"
	return limit{label: "limits", what: textIf(s.lonePage, report.LonePage), help: help, severe: true}
}

func (s *Summary) shellLimit() limit {
	all := s.HTMLPages > 0 && s.NeedsJS.Count >= s.HTMLPages && s.Ended()
	return limit{label: "limits", what: textIf(all, report.AllShells), severe: true}
}

func (s *Summary) uncheckedLimit() limit {
	n := s.Unchecked.Count
	return limit{label: "limits", what: textIf(n > 0, report.Count(n, "URL(s) (is|are) unchecked")), examples: s.Unchecked.First, severe: true}
}

func (s *Summary) noIndexLimit() limit {
	n := s.NoIndex.Count
	if !nearlyAll(n, s.HTMLPages) {
		return limit{label: "limits", what: textIf(n > 0 && s.Outcome == "", report.Count(n, "page(s) (is|are) noindex")), examples: s.NoIndex.First}
	}
	help := "search engines and the sitemap leave such pages out; remove noindex from the robots meta tag or the X-Robots-Tag header"
	return limit{label: "limits", what: share(n, s.HTMLPages, "page", "(is|are) noindex"), help: help, severe: s.Ended()}
}

// Limits returns what kept pages out of the crawl or its sitemap, with the option that helps.
func (s *Summary) Limits() []Note {
	var notes []Note
	for _, l := range s.limits() {
		note := Note{Label: l.label, Text: l.sentence()}
		if l.label == "unread" || l.label == "actions" {
			note.Details = l.examples
		} else if len(l.examples) > 0 {
			note.Details = []string{"such as " + l.examples[0]}
		}
		notes = append(notes, note)
	}
	return notes
}

func (l limit) sentence() string { return l.what + textIf(l.help != "", "; "+l.help) }

func (s *Summary) severeLimits() []limit {
	return slices.DeleteFunc(s.limits(), func(l limit) bool { return !l.severe })
}

// Caveats returns the limits without which "complete" would mislead, each with what helps.
func (s *Summary) Caveats() (all []string) {
	for _, l := range s.severeLimits() {
		all = append(all, l.sentence())
	}
	return all
}

// Caveat returns the first of the Caveats, or "".
func (s *Summary) Caveat() string { return cmp.Or(s.Caveats()...) }
