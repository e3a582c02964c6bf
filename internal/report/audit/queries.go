package audit

import "pipecrawl/internal/base/record"

// finalOutcome puts into words how the redirects of the answer a end.
const finalOutcome = "outcome(coalesce(a.final_status, a.status), coalesce(a.final_error, a.error), a.final_url)"

// isLoaded is the condition of linksTo that passes over share images, which a browser does not load.
const isLoaded = "coalesce(l.rel, t.rel, '') <> '" + record.RelShare + "'"

// brokenLinks is the query for the dead targets of links that meet a condition.
func brokenLinks(condition string) string {
	return `SELECT from_url, url, outcome(status, error, final_url) AS detail, anchor, kind FROM broken_links b
		WHERE from_url IS NOT NULL AND (kind <> 'sitemap' OR from_url IS NOT (SELECT sitemap FROM listed WHERE id = b.id)) AND ` + condition
}

// linksTo is the query for the links to the URLs that targets gives as id and detail.
func linksTo(targets, condition string) string {
	return `SELECT s.url, t.url, x.detail, coalesce(l.anchor, t.anchor), coalesce(l.kind, t.kind, 'a') AS how
		FROM (` + targets + `) x CROSS JOIN url t ON t.id = x.id LEFT JOIN link l ON l.target = t.id
		CROSS JOIN url s ON s.id = coalesce(l.source, t.source) WHERE ` + condition
}

// inSitemap is the query for the entries of the site's sitemaps that meet a condition.
func inSitemap(condition, detail string) string {
	return `SELECT coalesce(e.sitemap, u.url), u.url, ` + detail + `, NULL, NULL FROM listed e CROSS JOIN url u ON u.id = e.id
		CROSS JOIN answer a ON a.id = e.id LEFT JOIN page p ON p.id = e.id WHERE ` + condition
}

// sameAs is the query for the pages of a table that share a value. Pages that
// name each other as translations may: en-US and en-GB often do.
func sameAs(table, value, detail string) string {
	return `SELECT c.url, iif(c.url = g.first, g.last, g.first), ` + detail + `, c.` + value + `
		FROM (SELECT ` + value + ` AS value, count(*) AS n, min(url) AS first, max(url) AS last FROM ` + table + `
			WHERE ` + value + ` IS NOT NULL GROUP BY 1 HAVING n > 1) g JOIN ` + table + ` c ON c.` + value + ` = g.value
		WHERE g.n - 1 > (SELECT count(DISTINCT o.id) FROM translation t CROSS JOIN doc o ON o.id = t.target_id
			WHERE t.id = c.id AND o.id <> c.id AND o.` + value + ` = g.value)`
}

// outOfRange is the query for the pages whose title or description has a width outside a range.
func outOfRange(fact, between string) string {
	return `SELECT url, NULL, format('has a width of %d: "%s"', wide, value) FROM (
		SELECT url, ` + fact + ` AS value, iif(length(` + fact + `) = octet_length(` + fact + `), length(` + fact + `), width(` + fact + `)) AS wide
		FROM content WHERE value IS NOT NULL) WHERE wide NOT BETWEEN ` + between
}
