package audit

import "pipecrawl/internal/result"

var warningChecks = []*Check{{
	ID: "link-to-redirect", Title: "Links to redirects", ByTarget: true,
	Rule:   "A link within the site leads to a redirect, or to a page that only refreshes to another.",
	Advice: "Each redirect is one more wait. Unless it is temporary, link to where it ends.",
	needs:  []need{needLinks}, at: "link ",
	query: linksTo(`SELECT a.id, format('redirects (%d) to %s', a.status, a.final_url) AS detail
			FROM answer a CROSS JOIN page p ON p.id = a.id WHERE a.hops AND a.verdict <> 'dead'
		UNION ALL SELECT id, 'refreshes to ' || refresh FROM doc WHERE refresh IS NOT NULL`,
		`how IN ('a', 'area', 'frame') AND s.id <> t.id`),
}, {
	ID: "outbound-to-home", Title: "Outbound links that end at a home page", ByTarget: true,
	Rule:   "A link to a page within another site now redirects to a home page.",
	Advice: "The page is probably gone, and visitors must search for it. Link to its new address or an archived copy.",
	needs:  []need{needLinks, needOutbound}, at: "link ", archived: true,
	query: misleadingLinks(result.ToHome),
}, {
	ID: "outbound-replaced", Title: "Outbound links that show something else", ByTarget: true,
	Rule:   "A link to another site shows a page that has nothing in common with what an earlier round saw there.",
	Advice: "Someone else may have taken the address over. Look at the page, and change the link if it is not what you meant.",
	needs:  []need{needLinks, needOutbound}, at: "link ", archived: true,
	query: misleadingLinks(result.Replaced),
}, {
	ID: "redirect-chain", Title: "Redirect chains",
	Rule:   "A URL that is linked, listed or a start URL takes two or more redirects to arrive.",
	Advice: "Let the first redirect lead straight to the end of the chain.",
	own:    true,
	query: `SELECT r.url, r.final_url, format('%d hops: %s', r.hops, replace(r.path, ' ', ' → ')) FROM redirects r
		WHERE r.hops > 1 AND r.final_error IS NOT 'redirect-loop' AND (r.inlinks = 0 OR r.id IN (SELECT id FROM listed) OR EXISTS (
			SELECT 1 FROM link l CROSS JOIN answer a ON a.id = l.source WHERE l.target = r.id AND a.location IS NULL))`,
}, {
	ID: "sitemap-redirect", Title: "Sitemap entries that redirect", ByTarget: true,
	Rule:   "The site's sitemap lists a URL that redirects.",
	Advice: "List the address at which the redirect ends.",
	needs:  []need{needSitemap, needOwnEntries}, at: "link ",
	query: inSitemap("a.hops AND a.verdict <> 'dead' OR p.refresh IS NOT NULL", "'redirects to ' || coalesce(a.final_url, p.refresh)"),
}, {
	ID: "sitemap-invalid", Title: "Invalid sitemap entries",
	Rule:   "An entry of the site's sitemap has a bare &, a relative URL or a lastmod that is no W3C date, or the file has over 50,000 entries.",
	Advice: "Search engines may refuse the entry or the whole file. Write absolute URLs, and & as &amp;.",
	needs:  []need{needSitemap}, prepare: (*run).readSitemapFaults, at: "link ", shared: true, own: true,
	query: `SELECT url, target, min(detail), url || ' ' || min(detail) FROM sitemap_fault GROUP BY url, target
		UNION ALL SELECT sitemap, NULL, format('lists %,d URLs', count(*)), sitemap FROM listed
		WHERE (SELECT count(*) FROM listed) > 50000 AND sitemap IS NOT NULL GROUP BY sitemap HAVING count(*) > 50000`,
}, {
	ID: "tag-outside-head", Title: "Canonical or hreflang links outside the head",
	Rule:   "A canonical or hreflang link stands in the body, or after an element or text that ends the head.",
	Advice: "Google ignores it there. Move it into the head, before any element that does not belong in a head, such as div, img or iframe.",
	needs:  []need{needPages, needFacts}, at: "link ", shared: true,
	query: `SELECT d.url, t.key, 'the ' || replace(t.value, ' after ', ' link stands after ') || ', which ends the head', t.value
		FROM page p CROSS JOIN doc d ON d.id = p.id, json_each(p.outside_head) t WHERE p.outside_head IS NOT NULL AND d.real`,
}, {
	ID: "outside-prefix", Title: "Links that lack the site's prefix", ByTarget: true,
	Rule:   "In a folder that is published below a path, a link leads outside that path, to a file that the folder has.",
	Advice: "Once published, the link leaves the site. Put the path before it, or make it relative; the generator's base URL is the usual cause.",
	needs:  []need{needPages}, at: "link ",
	query: linksTo(`SELECT id, 'leads outside ' || :base || ', and the folder has this path' AS detail FROM url
		WHERE :root <> '' AND :base <> '' AND site(url) = site(:base) AND domain IS NOT NULL
			AND NOT is_home(url, '') AND in_folder(:root, url)`, "true"),
}, {
	ID: "hash-route", Title: "Pages behind #/",
	Rule:   "A page of the site has an address that differs from another's only after #/ or #!/.",
	Advice: "Search engines take all these for one page. Let the router use real paths, and the host answer them.",
	needs:  []need{needPages},
	// A route that was not rendered counts as a page only if scripts build its document.
	query: `SELECT url, NULL, 'is a route that search engines do not tell from ' || substr(url, 1, instr(url, '#') - 1) FROM url u INDEXED BY url_within_domain
		WHERE domain IS NULL AND instr(url, '#') AND coalesce((SELECT verdict = 'ok' FROM answer WHERE id = u.id),
				(SELECT needs_js FROM pages WHERE url = substr(u.url, 1, instr(u.url, '#') - 1)))
			AND id NOT IN (SELECT id FROM left_out WHERE reason <> 'route')`,
}, {
	ID: "not-in-sitemap", Title: "Pages missing from the sitemap",
	Rule:   "An indexable page is in none of the site's sitemaps. Later pages of a listing need not be.",
	Advice: "Add these pages to the sitemap, or mark them noindex.",
	needs:  []need{needContent, needSitemap, needOwnEntries, needWholeSitemap}, own: true,
	query: `SELECT url, NULL, 'no sitemap of the site lists it' FROM content WHERE id NOT IN (SELECT id FROM listed) AND NOT is_later_page(url) AND NOT instr(url, '#')
		AND url NOT IN (SELECT a.final_url FROM listed e CROSS JOIN answer a ON a.id = e.id WHERE a.hops)
		AND site(url) IN (SELECT site(u.url) FROM listed e CROSS JOIN url u ON u.id = e.id)`,
}, {
	ID: "orphan", Title: "Orphan pages",
	Rule:   "Links from the start never reach a page that the sitemap lists, or that is in the folder. Pages that are noindex or have another canonical are exempt.",
	Advice: "Visitors cannot find these pages. Link to them, or retire them.",
	needs:  []need{needPages, needInventory, needOwnEntries, needEveryLink}, own: true,
	// A crawl does not follow a nofollow link, but a visitor does.
	query: `WITH RECURSIVE reached (id) AS (
			SELECT p.id FROM page p WHERE p.orphan AND EXISTS (SELECT 1 FROM link l CROSS JOIN doc s ON s.id = l.source WHERE l.target = p.id AND NOT s.orphan)
			UNION SELECT l.target FROM reached r CROSS JOIN link l ON l.source = r.id CROSS JOIN page p ON p.id = l.target WHERE p.orphan)
		SELECT u.url, NULL, 'no chain of links leads here from the start' FROM page p CROSS JOIN url u ON u.id = p.id LEFT JOIN doc d ON d.id = p.id
		WHERE p.orphan AND coalesce(d.content, NOT p.noindex) AND p.id NOT IN reached`,
}, {
	ID: "hreflang-no-return", Title: "hreflang without a return link",
	Rule:   "A page does not name, by hreflang, a page that names it.",
	Advice: "Search engines use hreflang only if both pages name each other. Add the link.",
	needs:  []need{needContent, needFacts}, at: "head", shared: true,
	query: `SELECT o.url, c.url, format('is named as "%s", but has no hreflang link back', min(t.code)), o.url
		FROM content c CROSS JOIN translation t ON t.id = c.id CROSS JOIN content o ON o.id = t.target_id
		WHERE o.id <> c.id AND o.facts AND NOT o.partial AND NOT EXISTS (SELECT 1 FROM translation WHERE id = o.id AND target = c.url) GROUP BY o.id, c.id`,
}, {
	ID: "duplicate-content", Title: "Duplicate content",
	Rule:   "Indexable pages have the same main text and pictures, and do not name each other by hreflang.",
	Advice: "Keep one address, and redirect the others or give them a canonical link.",
	needs:  []need{needContent}, shared: true, own: true,
	// In a folder, a page's other spellings are the same file.
	query: `WITH copy AS NOT MATERIALIZED (SELECT * FROM doc WHERE NOT partial AND (content OR left_out = 'duplicate' AND :root = '' AND NOT instr(url, '#'))) ` +
		sameAs("copy", "text", "format('%,d pages have this text', g.n)"),
}, {
	ID: "near-duplicate", Title: "Nearly duplicate content",
	Rule:   "The main texts of indexable pages share about 90% or more of their runs of three words.",
	Advice: "Search engines may show only one of them. Merge the pages, or give each more text of its own.",
	needs:  []need{needContent, needAudit}, prepare: (*run).findNearDuplicates, shared: true, own: true,
	query: `SELECT c.url, o.url, format('about %d%% of the main text is the same', n.alike), first.url
		FROM content c CROSS JOIN near n ON n.id = c.id CROSS JOIN doc o ON o.id = n.other CROSS JOIN doc first ON first.id = n.first
		WHERE NOT EXISTS (SELECT 1 FROM translation WHERE id = c.id AND target_id = o.id)`,
}, {
	ID: "title-missing", Title: "Missing titles",
	Rule:   "An indexable page has no title, or an empty one.",
	Advice: "Without a title a page shows as a bare address in tabs, bookmarks and search results.",
	needs:  []need{needContent}, at: "head",
	query: `SELECT url, NULL, 'has no title' FROM content WHERE title IS NULL`,
}, {
	ID: "title-duplicate", Title: "Duplicate titles",
	Rule:   "Indexable pages have the same title, and do not name each other by hreflang.",
	Advice: "These pages cannot be told apart in tabs and search results. Give each its own title.",
	needs:  []need{needContent}, at: "title", shared: true,
	query: sameAs("readable", "title", `format('%,d pages have the title "%s"', g.n, g.value)`),
}, {
	ID: "description-missing", Title: "Missing descriptions",
	Rule:   "An indexable page has no meta description, or an empty one.",
	Advice: "Search results then show a passage of the engine's choice. Describe the page in a sentence or two.",
	needs:  []need{needContent}, at: "head",
	query: `SELECT url, NULL, 'has no meta description' FROM content WHERE description IS NULL`,
}, {
	ID: "description-duplicate", Title: "Duplicate descriptions",
	Rule:   "Indexable pages have the same meta description, and do not name each other by hreflang.",
	Advice: "Describe each page by itself; a default for the whole site says nothing about the page.",
	needs:  []need{needContent}, at: "description", shared: true,
	query: sameAs("readable", "description", `format('%,d pages have the description "%s"', g.n, g.value)`),
}, {
	ID: "h1-missing", Title: "Missing main headings",
	Rule:   "An indexable page has no h1 with text.",
	Advice: "The main heading tells readers, screen readers and search engines what the page is about.",
	needs:  []need{needContent, needFacts}, at: "body",
	query: `SELECT url, NULL, iif(h1_count, 'the h1 is empty', 'has no h1') FROM readable WHERE facts AND h1 IS NULL`,
}, {
	ID: "alt-missing", Title: "Images without alt text", ByTarget: true,
	Rule:   "An image on an indexable page has no alt attribute. An empty one is right for decoration.",
	Advice: "Screen readers read the file's name instead. Describe the image, or write alt=\"\" if it says nothing.",
	needs:  []need{needContent, needFacts}, at: "no-alt ",
	query: `SELECT DISTINCT c.url, i.value, 'the image has no alt attribute', NULL, 'asset' FROM content c, json_each(c.no_alt) i WHERE c.no_alt IS NOT NULL`,
}, {
	ID: "lang-missing", Title: "Missing language",
	Rule:   "An indexable page has no lang attribute on its html element.",
	Advice: "Screen readers and browsers need it to pronounce, hyphenate and translate the page.",
	needs:  []need{needContent}, at: "html",
	query: `SELECT url, NULL, 'the html element has no lang' FROM content WHERE lang IS NULL`,
}, {
	ID: "viewport-missing", Title: "Missing viewport",
	Rule:   "An indexable page has no viewport meta tag.",
	Advice: "Phones then show the page at desktop width. Add <meta name=\"viewport\" content=\"width=device-width\">.",
	needs:  []need{needContent, needFacts}, at: "head",
	query: `SELECT url, NULL, 'has no viewport meta tag' FROM content WHERE facts AND NOT viewport`,
}, {
	ID: "held", Title: "Held patterns", ByTarget: true,
	Rule:    "URLs of one pattern look endless, as those of a calendar or a filter do, and were not all fetched.",
	Advice:  "Robots spend the server's time on pages that have no end. Unless these are real pages, forbid them in robots.txt.",
	prepare: (*run).readHeld, own: true,
	query: `SELECT example, pattern, detail, NULL, NULL FROM held_pattern`,
}, visitedDead}
