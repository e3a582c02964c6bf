package result

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"pipecrawl/internal/base/record"
	"pipecrawl/internal/base/weburl"
	"pipecrawl/internal/page/same"
	"pipecrawl/internal/page/verdict"
)

// How an outbound link that works may still mislead. The first that applies counts.
const (
	Parked   = "parked"
	ToHome   = "to-home"
	Replaced = "replaced"
	Moved    = "moved"
)

// remember carries what was last seen at a checked URL from round to round. Once something
// unrelated is there, the memory stays as it is, so the finding lasts as long as the link.
func (r *relations) remember(e, last *Entry) error {
	for _, round := range r.earlier {
		old, err := round.Entry(e.URL)
		if err != nil {
			return err
		} else if old != nil && old.Seen != "" {
			e.Seen = old.Seen
			break
		}
	}
	if last == nil || last.Parked {
		return nil
	}
	var old record.Record
	if now := same.Seen(&last.Record); now != nil {
		if e.Replaced = old.Decode([]byte(e.Seen)) == nil && same.Unrelated(&old, now); !e.Replaced {
			e.Seen = strings.TrimSpace(string(now.Append(nil)))
		}
	}
	return nil
}

// Misleads returns how a checked URL that works leads elsewhere than its link means, with the evidence; or "".
func (l *Lookup) Misleads(e *Entry) (how, detail string, _ error) {
	if e.Source != Checked || e.End.Verdict != verdict.OK {
		return "", "", nil
	}
	var hops []*Entry
	end, last, err := l.follow(e, func(hop *Entry) string {
		hops = append(hops, hop)
		return redirectsTo(hop)
	})
	if last == nil {
		return "", "", err
	}
	to := cmp.Or(end.URL(), e.URL)
	away := slices.IndexFunc(hops, func(hop *Entry) bool { return weburl.Domain(hop.URL) != weburl.Domain(e.URL) })
	isForwarder := away > 0 && forwards(e.URL)
	switch {
	case last.Parked, away > 0 && !isForwarder && slices.Contains(domainMarkets, weburl.Domain(to)):
		return Parked, "shows a page for a parked domain" + textIf(to != e.URL, ", at "+to), nil
	case len(hops) > 1 && !isForwarder && lostItsPage(e.URL, to, away > 0) && !strings.Contains(hops[len(hops)-2].Headers["location"], "#"):
		return ToHome, "redirects to the home page " + to, nil
	case e.Replaced:
		var old record.Record
		err := old.Decode([]byte(e.Seen))
		return Replaced, fmt.Sprintf(`was "%s", and is now "%s"`, old.Title, last.Title), err
	case away > 0 && !isForwarder && !slices.ContainsFunc(hops[:away], isTemporary):
		return Moved, "has moved for good, to " + to, nil
	}
	return "", "", nil
}

func textIf(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func isTemporary(hop *Entry) bool {
	return hop.Status != http.StatusMovedPermanently && hop.Status != http.StatusPermanentRedirect
}

var (
	domainMarkets = strings.Fields(`afternic.com atom.com buydomains.com dan.com domainmarket.com hugedomains.com sedo.com undeveloped.com`)
	// forwarders are the domains of link shorteners and of permanent identifiers.
	forwarders = strings.Fields(`a.co aka.ms amzn.eu amzn.to apple.co bit.ly bitly.com buff.ly cutt.ly discord.gg dlvr.it doi.org eepurl.com fb.me
		flic.kr forms.gle g.co geni.us git.io goo.gl handle.net identifiers.org is.gd j.mp lnkd.in m.me n2t.net nyti.ms ow.ly perma.cc purl.org rb.gy
		rebrand.ly redd.it s.id shorturl.at spoti.fi t.co t.ly t.me tiny.cc tinyurl.com trib.al v.gd w.wiki w3id.org wa.me wp.me youtu.be`)
	// forwarding matches the targets of other hosts that exist to redirect: a short code, a DOI, a counter of clicks.
	forwarding = regexp.MustCompile(`^/(go|out|r|l|link|click|redirect|fwlink|url)([/?.]|$)|^/(doi/)?10\.\d{4,}/|[?&]\w+=https?(:|%3[aA])`)
	shortCode  = regexp.MustCompile(`^/[a-zA-Z0-9]{4,10}$`)
	homePath   = regexp.MustCompile(`(?i)^(/[a-z]{2}([-_][a-z]{2,4})?){0,2}(/(index|default|home|main|start|welcome)(\.\w+)?)?/?$`)
	namesItem  = regexp.MustCompile(`(^|&)(p|id|page_id)=\d`)
)

func forwards(url string) bool {
	target := weburl.Target(url)
	isCode := shortCode.MatchString(target) && target != strings.ToLower(target) && target[2:] != strings.ToLower(target[2:])
	return slices.Contains(forwarders, weburl.Domain(url)) || forwarding.MatchString(target) || isCode
}

// lostItsPage reports whether a link to a page within a site has ended at a home page. A section
// that has got a host of its own has not, and on another domain a single word may be such a section.
func lostItsPage(link, end string, otherDomain bool) bool {
	from, query, _ := strings.Cut(weburl.Target(link), "?")
	name := strings.ToLower(path.Base(from))
	isDeep := !homePath.MatchString(from) || namesItem.MatchString(query)
	isSection := name != "/" && strings.Contains(weburl.Hostname(end), name) && weburl.Site(link) != weburl.Site(end)
	isOneWord := otherDomain && !strings.ContainsAny(strings.Trim(from, "/"), "/.-")
	return isDeep && homePath.MatchString(weburl.Target(end)) && !isSection && !isOneWord
}
