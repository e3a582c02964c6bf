package audit

import "pipecrawl/internal/result"

var errorChecks = []*Check{{
	ID: "dead-start", Title: "Dead start URLs",
	Rule:   "A start URL or seed is dead, or redirects to a dead URL.",
	Advice: "Correct the address, or bring the page back.",
	own:    true,
	query: `SELECT u.url, NULL, ` + finalOutcome + `
		FROM answer a CROSS JOIN page p ON p.id = a.id CROSS JOIN url u ON u.id = a.id WHERE a.verdict = 'dead' AND p.depth = 0`,
}, {
	ID: "site-noindex", Title: "Site-wide noindex",
	Rule:   "The home page is noindex, or at least 90% of the pages are.",
	Advice: "Search engines drop these pages. Remove noindex from the robots meta tag or the X-Robots-Tag header; it is often left over from staging.",
	needs:  []need{needPages}, at: "robots", own: true,
	query: `SELECT coalesce(home, first), NULL, format('%,d of %,d pages are noindex', hidden, n) || iif(home IS NULL, '', ', including the home page')
		FROM (SELECT count(*) AS n, sum(noindex) AS hidden, min(iif(noindex, url, NULL)) AS first, min(iif(noindex AND is_home(url, :base), url, NULL)) AS home
			FROM doc WHERE real) WHERE home IS NOT NULL OR 10 * hidden >= 9 * n`,
}, {
	ID: "broken-link", Title: "Broken links", ByTarget: true,
	Rule:   "A link within the site leads to a dead URL, or is not a valid URL.",
	Advice: "Visitors who follow these links get an error. Correct the link, or redirect the old address to the new one.",
	needs:  []need{needLinks}, at: "link ",
	query: brokenLinks("NOT external AND kind <> 'asset'"),
}, {
	ID: "broken-outbound", Title: "Broken outbound links", ByTarget: true,
	Rule:   "A link to another site, or a file loaded from one, is dead.",
	Advice: "These pages on other sites are gone, or their servers are. Link to a replacement or an archived copy.",
	needs:  []need{needLinks, needOutbound}, at: "link ", archived: true,
	query: brokenLinks("external"),
}, {
	ID: "outbound-parked", Title: "Outbound links to parked domains", ByTarget: true,
	Rule:   "A link to another site shows a page that offers its domain for sale, or that a parking service has put there.",
	Advice: "The site is gone, and anyone may buy its address. Link to a replacement or an archived copy.",
	needs:  []need{needLinks, needOutbound}, at: "link ", archived: true,
	query: misleadingLinks(result.Parked),
}, {
	ID: "broken-asset", Title: "Broken images, scripts and styles", ByTarget: true,
	Rule:   "An image, script, style sheet, font or other file that a page loads from the site is dead.",
	Advice: "The page shows a gap, or loses its layout or a function. Restore the file, or correct its address.",
	needs:  []need{needLinks, needAssets}, at: "link ",
	query: `SELECT from_url, min(url), detail, anchor, kind FROM (` + brokenLinks("NOT external AND kind = 'asset'") + `) GROUP BY from_url, image_of(url)`,
}, {
	ID: "broken-fragment", Title: "Links to missing anchors",
	Rule:   "A link's #fragment matches no id and no <a name> on the page of the site that it leads to.",
	Advice: "The visitor lands at the top of the page. Correct the fragment, or give the section its id again.",
	needs:  []need{needPages, needFragments}, prepare: (*run).findFragments, at: "link ", shared: true,
	query: `SELECT DISTINCT url, target || '#' || fragment, format('no element has the id or name "%s"', wanted) || coalesce(' on ' || nullif(final_url, target), ''),
		iif(url = target, '', target) || '#' || fragment FROM missing_fragment`,
}, {
	ID: "redirect-loop", Title: "Redirect loops",
	Rule:   "A URL's redirects return to an earlier one, or go on for more than 20 hops.",
	Advice: "A browser gives up with an error. Let one of these URLs answer with a page.",
	own:    true,
	query: `SELECT u.url, a.location, coalesce('redirects to ' || replace(a.path, ' ', ' → '), 'redirects to itself')
		FROM answer a CROSS JOIN page p ON p.id = a.id CROSS JOIN url u ON u.id = a.id
		WHERE a.verdict = 'dead' AND coalesce(a.final_error, a.error) = 'redirect-loop'`,
}, {
	ID: "soft-404", Title: "Missing pages that answer 200",
	Rule:   "A page answers 200 with what the site shows for a URL that cannot exist, or with nothing.",
	Advice: "Answer 404 or 410 for pages that do not exist, and correct the links to them.",
	needs:  []need{needPages, needNotFound}, own: true,
	query: `SELECT u.url, NULL, 'answers 200 with ' || iif(o.reason = 'empty', 'an empty page', 'the site''s page for missing URLs') ||
			coalesce('; linked from ' || (SELECT s.url FROM link l CROSS JOIN url s ON s.id = l.source WHERE l.target = u.id AND l.source <> u.id), '')
		FROM left_out o CROSS JOIN url u ON u.id = o.id WHERE o.reason = 'soft-404' OR o.reason = 'empty' AND (SELECT status FROM answer WHERE id = o.id) = 200`,
}, {
	ID: "canonical-invalid", Title: "Invalid canonical links",
	Rule:   "A canonical link is not an http or https URL.",
	Advice: "Search engines ignore it. Give the page's public address; the site generator's base URL is the usual cause.",
	needs:  []need{needPages, needFacts}, at: "canonical ",
	query: `SELECT d.url, min(c.value), 'the canonical link is not an http or https URL'
		FROM doc d, json_each(d.canonicals) c WHERE d.canonicals IS NOT NULL AND d.real AND NOT is_url(c.value) GROUP BY d.id`,
}, {
	ID: "canonical-elsewhere", Title: "Canonical links to another host",
	Rule:   "More than half of the pages name another host as canonical.",
	Advice: "Search engines show that host instead, and these pages were not judged. If this is a preview, crawl the public address with --preview.",
	needs:  []need{needPages}, at: "canonical ", own: true,
	query: `SELECT min(url), canonical, format('%,d of %,d pages name another host as canonical; a preview of it is audited with --preview', count(*), n)
		FROM doc, (SELECT count(*) AS n FROM doc WHERE real) WHERE real AND site(canonical) NOT IN (site(url), '')
			AND canonical NOT IN (SELECT url FROM doc) HAVING 2 * count(*) > n`,
}, {
	ID: "script-changes-indexing", Title: "Scripts that change noindex or the canonical",
	Rule:   "A rendered page has another noindex or canonical link than it had before its scripts ran. They may add a canonical that names the page itself.",
	Advice: "A robot acts on whichever it sees first, and may not run the scripts. Send the right tags from the server.",
	needs:  []need{needPages, needRendering}, at: "head",
	query: `SELECT d.url, iif(raw ->> 'canonical' IS NULL, NULL, d.canonical), concat_ws('; ',
			CASE raw ->> 'noindex' WHEN 1 THEN 'scripts remove noindex' WHEN 0 THEN 'scripts add noindex' END,
			'before scripts run the canonical is ' || iif(raw ->> 'canonical' = '', 'missing', raw ->> 'canonical'))
		FROM page p CROSS JOIN doc d ON d.id = p.id
		WHERE p.raw IS NOT NULL AND d.real AND NOT instr(d.url, '#')
			AND (raw ->> 'noindex' IS NOT NULL OR raw ->> 'canonical' <> '' OR raw ->> 'canonical' = '' AND d.canonical <> d.url)`,
}, {
	ID: "canonical-target", Title: "Canonical links to unusable pages", ByTarget: true,
	Rule:   "A canonical link names a URL that is dead, redirects, is noindex, is forbidden by robots.txt or has another canonical.",
	Advice: "Name the address at which the page itself answers 200 and may be indexed.",
	needs:  []need{needPages}, at: "canonical ",
	query: `SELECT d.url, d.canonical, 'the canonical URL ' || n.problem, NULL, 'canonical' FROM doc d CROSS JOIN named n ON n.url = d.canonical
		WHERE d.real AND NOT d.noindex AND d.canonical <> d.url AND n.problem IS NOT NULL`,
}, {
	ID: "canonical-conflict", Title: "Conflicting canonical links",
	Rule:   "A page names two different canonical URLs, in its markup or its headers.",
	Advice: "Search engines then trust neither. Keep one; a theme and a plug-in often each add their own.",
	needs:  []need{needPages, needFacts}, at: "canonical ",
	query: `SELECT d.url, min(nullif(c.value, d.canonical)), 'names ' || group_concat(c.value, ' and ') || ' as canonical'
		FROM doc d, json_each(d.canonicals) c WHERE d.canonicals IS NOT NULL AND d.real AND is_url(c.value) GROUP BY d.id HAVING count(*) > 1`,
}, {
	ID: "canonical-to-home", Title: "Canonical links to the home page", ByTarget: true,
	Rule:   "A page with a title or text of its own names the home page as canonical.",
	Advice: "This asks search engines to drop the page. Let each page name its own address.",
	needs:  []need{needPages}, at: "canonical ",
	query: `SELECT d.url, d.canonical, 'names the home page as canonical', NULL, 'canonical'
		FROM doc d LEFT JOIN named n ON n.url = d.canonical LEFT JOIN doc home ON home.id = n.id
		WHERE d.real AND NOT d.noindex AND d.canonical <> d.url AND is_home(d.canonical, :base) AND NOT is_later_page(d.url)
			AND NOT (SELECT like_canonical FROM page WHERE id = d.id)
			AND NOT (is_home(without_query(d.url), :base) AND (home.id IS NULL OR d.title IS home.title))`,
}, {
	ID: "sitemap-unreadable", Title: "Unreadable sitemaps",
	Rule:   "A sitemap that the site names could not be fetched or parsed.",
	Advice: "Search engines miss the pages that it lists. Fix the file, or take it out of robots.txt or the sitemap index.",
	needs:  []need{needSitemapsRead, needAnySitemap}, prepare: (*run).readUnread, own: true,
	query: `SELECT url, NULL, min(detail) FROM unread_sitemap GROUP BY url`,
}, {
	ID: "sitemap-dead", Title: "Dead sitemap entries", ByTarget: true,
	Rule:   "The site's sitemap lists a dead URL.",
	Advice: "Take these out of the sitemap, or bring the pages back.",
	needs:  []need{needSitemap, needOwnEntries}, at: "link ",
	query: inSitemap("a.verdict = 'dead'", finalOutcome),
}, {
	ID: "sitemap-noindex", Title: "Sitemap entries marked noindex", ByTarget: true,
	Rule:   "The site's sitemap lists a page that is noindex.",
	Advice: "The sitemap asks search engines to index these pages, and the pages ask them not to. Change one of the two.",
	needs:  []need{needSitemap, needOwnEntries}, at: "link ",
	query: inSitemap("p.noindex AND p.refresh IS NULL", "'the page is noindex'"),
}, {
	ID: "sitemap-blocked", Title: "Sitemap entries forbidden by robots.txt", ByTarget: true,
	Rule:   "The site's sitemap lists a URL that its robots.txt forbids to Googlebot.",
	Advice: "Take these out of the sitemap, or allow them in robots.txt.",
	needs:  []need{needSitemap, needOwnEntries}, at: "link ",
	query: inSitemap("p.forbidden IS NOT NULL", "'forbidden by robots.txt: ' || p.forbidden"),
}, {
	ID: "mixed-content", Title: "Mixed content", ByTarget: true,
	Rule:   "A page on https loads an image, script, style sheet or frame over http.",
	Advice: "Browsers block these requests, or try https in their place. Write https.",
	needs:  []need{needPages, needAssets}, at: "link ",
	query: linksTo(`SELECT id, 'is loaded over http by a page on https' AS detail FROM url
		WHERE (SELECT count(*) FROM doc WHERE url GLOB 'https:*') AND url GLOB 'http:*' AND coalesce(kind, 'frame') IN ('asset', 'frame')`,
		`how IN ('asset', 'frame') AND `+isLoaded+` AND s.url GLOB 'https:*' AND NOT is_local(t.url) AND (SELECT location FROM answer WHERE id = s.id) IS NULL`) + `
		UNION ALL SELECT d.url, l.value, 'is loaded over http by a page on https', NULL, 'asset' FROM doc d, json_each(d.also_loaded) l
		WHERE d.also_loaded IS NOT NULL AND d.url GLOB 'https:*' AND l.value GLOB 'http:*' AND NOT is_local(l.value)`,
}, {
	ID: "link-to-localhost", Title: "Links to localhost", ByTarget: true,
	Rule:   "A link leads to localhost or a loopback address, and its text does not show that address.",
	Advice: "It works only on the author's machine. Write the public address; a development base URL is the usual cause.",
	needs:  []need{needPages}, at: "link ",
	// A site that is itself on loopback may link to other working servers there.
	query: linksTo(`SELECT u.id, 'leads to the visitor''s own machine' AS detail FROM (
			SELECT u.id, u.url FROM domain d CROSS JOIN url u ON u.id BETWEEN d.first_url AND d.last_url AND +u.domain = d.id
			WHERE d.domain GLOB '*localhost' OR d.domain GLOB '127.*' OR d.domain IN ('::1', '0.0.0.0')
			UNION SELECT id, url FROM url INDEXED BY url_within_domain WHERE domain IS NULL AND is_local(:start) AND id NOT IN (SELECT id FROM page)) u
		WHERE is_local(u.url) AND site(u.url) <> site(:start) AND NOT (is_local(:start) AND (u.url GLOB 'http*://127.*' AND u.url NOT GLOB 'http*://127.0.0.1[:/]*'
			OR (SELECT coalesce(final_status, status) FROM answer WHERE id = u.id) IS NOT NULL))`,
		`NOT (how = 'a' AND instr(lower(coalesce(l.anchor, t.anchor, '')), site(t.url)))`),
}, {
	ID: "jsonld-invalid", Title: "Invalid structured data",
	Rule:   "A script of type application/ld+json is not valid JSON.",
	Advice: "Search engines ignore the whole block. An unescaped quote or a comma before a closing bracket is the usual cause.",
	needs:  []need{needPages, needAudit}, at: "jsonld",
	query: `SELECT url, NULL, jsonld_error FROM doc WHERE jsonld_error IS NOT NULL AND real`,
}, {
	ID: "hreflang-invalid", Title: "Invalid hreflang",
	Rule:   "An hreflang code is not x-default or a language with an optional script and region, or it names no absolute http URL, or two.",
	Advice: "Search engines ignore it. Write codes such as de, en-GB or zh-Hant, each with one absolute URL.",
	needs:  []need{needPages, needFacts}, at: "hreflang ", shared: true,
	query: `SELECT d.url, t.target, min(t.problem), min(t.problem) FROM (
			SELECT id, target, CASE WHEN NOT is_language(code) THEN format('"%s" is not a language code', code)
				WHEN NOT is_url(target) THEN format('the link for "%s" is not an http or https URL', code)
				WHEN target IN (SELECT r.value FROM page p, json_each(p.relative_hreflang) r WHERE p.id = translation.id)
					THEN format('the link for "%s" is relative', code)
				WHEN count(*) OVER (PARTITION BY id, lower(code)) > 1 THEN format('"%s" has several URLs', code) END AS problem FROM translation) t
		CROSS JOIN doc d ON d.id = t.id WHERE t.problem IS NOT NULL GROUP BY t.id, t.target`,
}, {
	ID: "hreflang-target", Title: "hreflang links to unusable pages", ByTarget: true,
	Rule:   "An hreflang link names a URL that is dead, redirects, is noindex, is forbidden by robots.txt or has another canonical. x-default may redirect.",
	Advice: "Name the address at which the translation answers 200 and may be indexed.",
	needs:  []need{needContent, needFacts}, at: "hreflang ",
	query: `SELECT c.url, t.target, format('the page for "%s" %s', min(t.code), n.problem), NULL, 'alternate'
		FROM content c CROSS JOIN translation t ON t.id = c.id CROSS JOIN named n ON n.url = t.target
		WHERE n.problem IS NOT NULL AND NOT (lower(t.code) = 'x-default' AND n.problem GLOB 'redirects*') GROUP BY c.id, t.target`,
}}
