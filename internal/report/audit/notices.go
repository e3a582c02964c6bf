package audit

import "pipecrawl/internal/result"

var noticeChecks = []*Check{{
	ID: "title-length", Title: "Short or long titles",
	Rule:   "An indexable page's title is under 20 or over 60 columns wide. A Chinese, Japanese or Korean character takes two.",
	Advice: "A short title says little, and search results cut a long one off.",
	needs:  []need{needContent}, at: "title", own: true,
	query: outOfRange("title", "20 AND 60"),
}, {
	ID: "description-length", Title: "Short or long descriptions",
	Rule:   "An indexable page's meta description is under 50 or over 160 columns wide.",
	Advice: "A short description says little, and search results cut a long one off.",
	needs:  []need{needContent}, at: "description", own: true,
	query: outOfRange("description", "50 AND 160"),
}, {
	ID: "h1-several", Title: "Several main headings",
	Rule:   "An indexable page has more than one h1.",
	Advice: "Keep h1 for the page's subject, and use h2 for its parts.",
	needs:  []need{needContent, needFacts}, at: "second h1",
	query: `SELECT url, NULL, format('has %d h1 elements', h1_count) FROM content WHERE h1_count > 1`,
}, {
	ID: "thin", Title: "Thin pages",
	Rule:   "An indexable page has under 200 words of main text.",
	Advice: "If the page should be found by a search, give it more to say, or merge it with another.",
	needs:  []need{needContent, needFacts}, at: "body", own: true,
	query: `SELECT url, NULL, format('has %d word%s of main text', words, iif(words = 1, '', 's')) FROM readable WHERE facts AND words < 200`,
}, {
	ID: "deep", Title: "Deep pages",
	Rule:   "An indexable page is four or more clicks from the start. A redirect counts as a click.",
	Advice: "If a page matters, link to it from higher up.",
	needs:  []need{needContent, needLinks}, own: true,
	query: `SELECT url, NULL, format('is %d clicks from the start', depth) FROM content WHERE depth >= 4 AND orphan IS NOT 1`,
}, {
	ID: "slow", Title: "Slow pages",
	Rule:   "A page's HTML took over a second to arrive.",
	Advice: "This is one measurement, made during a crawl. If it repeats, cache the page or look at its queries.",
	needs:  []need{needPages, needServer}, own: true,
	query: `SELECT url, NULL, format('took %.1f s', ms / 1000.0) FROM doc WHERE ms > 1000`,
}, {
	ID: "heavy-page", Title: "Heavy pages",
	Rule:   "A page's HTML is over 1 MB, uncompressed.",
	Advice: "It is slow to load on a phone. Split the page, or move inline data into files.",
	needs:  []need{needPages}, own: true,
	query: `SELECT url, NULL, format('has %.1f MB of HTML', bytes / 1e6) FROM doc WHERE bytes > 1000000`,
}, {
	ID: "heavy-image", Title: "Heavy images", ByTarget: true,
	Rule:   "A page loads an image of over 500 kB from the site.",
	Advice: "Scale the image to the size at which it is shown, or use WebP or AVIF.",
	needs:  []need{needLinks, needAssets}, at: "link ",
	query: `WITH heavy AS (SELECT a.id, format('the image has %,d kB', p.bytes / 1000) AS detail FROM answer a
			CROSS JOIN page p ON p.id = iif(a.hops, (SELECT id FROM url WHERE url = a.final_url AND domain IS NULL), a.id)
			WHERE a.verdict = 'ok' AND p.type GLOB 'image/*' AND p.bytes > 500000) ` +
		linksTo("SELECT * FROM heavy", `how = 'asset' AND `+isLoaded+` AND (SELECT location FROM answer WHERE id = s.id) IS NULL`) + `
		UNION ALL SELECT d.url, u.url, h.detail, NULL, 'asset' FROM doc d, json_each(d.also_loaded) l
		CROSS JOIN url u ON u.url = l.value AND u.domain IS NULL JOIN heavy h ON h.id = u.id WHERE d.also_loaded IS NOT NULL`,
}, {
	ID: "anchor-empty", Title: "Links without text", ByTarget: true,
	Rule:   "A link on an indexable page has no text, no image with alt text, no aria-label and no title.",
	Advice: "Screen readers and search engines cannot tell where it leads. Give it text or an aria-label.",
	needs:  []need{needContent, needAudit}, at: "empty ",
	query: `SELECT DISTINCT c.url, l.value, 'the link has no text', NULL, 'a' FROM content c, json_each(c.empty_links) l WHERE c.empty_links IS NOT NULL`,
}, {
	ID: "outbound-moved", Title: "Outbound links that have moved", ByTarget: true,
	Rule:   "A link to another site redirects permanently to another domain. Link shorteners and DOIs are exempt.",
	Advice: "It works for as long as someone pays for the old domain. Link to the new address.",
	needs:  []need{needLinks, needOutbound}, at: "link ",
	query: misleadingLinks(result.Moved),
}, {
	ID: "script-only-links", Title: "Links that only scripts make",
	Rule:   "A rendered page links to pages of the site that it did not link to before its scripts ran.",
	Advice: "Robots that run no scripts, as those of most AI services, miss these links. Send them from the server.",
	needs:  []need{needPages, needRendering}, at: "body",
	query: `SELECT d.url, script_links ->> 0, iif(json_array_length(script_links) = 1, 'this link is', 'this and other links are') || ' missing without scripts'
		FROM page p CROSS JOIN doc d ON d.id = p.id WHERE p.script_links IS NOT NULL AND d.real`,
}, {
	ID: "noindex", Title: "Pages marked noindex",
	Rule:   "A page asks search engines not to index it.",
	Advice: "See that each of these is meant to stay out of search results.",
	needs:  []need{needPages}, at: "robots",
	query: `SELECT url, NULL, 'is noindex' FROM doc WHERE noindex AND real`,
}, {
	ID: "refused", Title: "Blocked or needs sign-in", ByTarget: true,
	Rule:   "A URL is closed to crawlers, asks for a sign-in, or gave no usable answer.",
	Advice: "These may well work for a person, so none counts as broken. Try them in a browser.",
	at:     "link ",
	query: `WITH closed AS (SELECT id, outcome(coalesce(final_status, status), coalesce(final_error, error), final_url) AS detail FROM answer WHERE verdict = 'refused') ` +
		linksTo("SELECT * FROM closed", "how <> 'redirect' AND (SELECT location FROM answer WHERE id = s.id) IS NULL") + `
		UNION ALL SELECT u.url, u.url, c.detail, NULL, NULL FROM closed c CROSS JOIN page p ON p.id = c.id CROSS JOIN url u ON u.id = c.id WHERE u.inlinks = 0`,
}, visitedOrphan, neverVisited}
