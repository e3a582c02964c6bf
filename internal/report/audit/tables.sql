-- What several checks read. These tables are temporary.

-- The HTML pages that were read.
CREATE TEMP TABLE doc (
  id INTEGER PRIMARY KEY, url TEXT, depth, orphan, bytes, ms, title, description, lang, canonical TEXT, noindex,
  h1, h1_count, words, viewport, refresh, canonicals, no_alt, empty_links, also_loaded, jsonld_error,
  text,      -- equal for pages with the same content
  facts,     -- its record has h1, words and so on
  partial,   -- scripts build it, or its body is cut short
  real,      -- it is no stub of a redirect, no page for errors and no other spelling of a page
  indexable,
  left_out,  -- why our sitemap lacks it
  content AS (real AND indexable AND left_out IS NOT 'held')
);
INSERT INTO doc
SELECT p.id, u.url, p.depth, p.orphan, p.bytes, p.ms, p.title, p.description, p.lang, iif(instr(u.url, '#'), NULL, p.canonical), p.noindex,
  p.h1, p.h1_count, p.words, p.viewport, p.refresh, p.canonicals, p.no_alt, p.empty_links, p.also_loaded, p.jsonld_error,
  p.content_hash, p.all_facts, p.truncated OR p.needs_js AND NOT p.rendered,
  p.refresh IS NULL AND coalesce(o.reason, '') NOT IN ('soft-404', 'empty', 'service', 'duplicate'), p.indexable, o.reason
FROM page p CROSS JOIN answer a ON a.id = p.id CROSS JOIN url u ON u.id = p.id LEFT JOIN left_out o ON o.id = p.id
WHERE a.status / 100 = 2 AND a.location IS NULL AND a.verdict = 'ok' AND p.type IN ('text/html', 'application/xhtml+xml')
  AND p.kind IS NOT 'asset' AND NOT p.checked_only;

-- The pages that content checks look at, and those of them whose whole text is known.
CREATE TEMP VIEW content AS SELECT * FROM doc WHERE content;
CREATE TEMP VIEW readable AS SELECT * FROM doc WHERE content AND NOT partial;

-- The hreflang links. A record parts the URLs of one code by line breaks.
CREATE TEMP TABLE translation (id INTEGER, code TEXT, target TEXT, target_id INTEGER, PRIMARY KEY (id, target, code)) WITHOUT ROWID;
INSERT OR IGNORE INTO translation
SELECT p.id, h.key, t.value, (SELECT id FROM url WHERE url = t.value AND domain IS NULL)
FROM page p CROSS JOIN doc d ON d.id = p.id, json_each(p.hreflang) h,
  json_each('[' || replace(replace(json_quote(h.value), '\\', '\u005c'), '\n', '","') || ']') t
WHERE p.hreflang IS NOT NULL AND d.real;

-- The URLs that canonical and hreflang links name and that were requested, and what makes one unfit for that.
CREATE TEMP TABLE named (url TEXT PRIMARY KEY, id INTEGER, problem TEXT) WITHOUT ROWID;
INSERT OR IGNORE INTO named
SELECT u.url, u.id, CASE
  WHEN a.verdict = 'dead' THEN 'is dead: ' || outcome(coalesce(a.final_status, a.status), coalesce(a.final_error, a.error), a.final_url)
  WHEN a.hops AND a.verdict <> 'refused' OR d.refresh IS NOT NULL THEN 'redirects to ' || coalesce(a.final_url, d.refresh)
  WHEN (SELECT forbidden FROM page WHERE id = u.id) IS NOT NULL THEN 'is forbidden by robots.txt'
  WHEN d.noindex THEN 'is noindex'
  WHEN d.left_out = 'soft-404' THEN 'does not exist, though it answers 200'
  WHEN d.left_out = 'empty' THEN 'is empty'
  WHEN d.canonical <> u.url AND escaped(d.canonical) <> escaped(u.url) THEN 'names ' || d.canonical || ' as canonical' END
FROM answer a CROSS JOIN url u ON u.id = a.id LEFT JOIN doc d ON d.id = a.id
WHERE u.url IN (SELECT canonical FROM doc WHERE canonical <> url UNION SELECT target FROM translation);

-- These are filled from outside the database.
CREATE TEMP TABLE missing_fragment (url, target, fragment, wanted, final_url);
CREATE TEMP TABLE misleading (url TEXT PRIMARY KEY, how, detail);
CREATE TEMP TABLE near (id INTEGER PRIMARY KEY, other INTEGER, alike INTEGER, first INTEGER);
CREATE TEMP TABLE unread_sitemap (url, detail);
CREATE TEMP TABLE sitemap_fault (url, target, detail);
CREATE TEMP TABLE held_pattern (example, pattern, detail);
CREATE TEMP TABLE last_finding (name TEXT, url TEXT, target TEXT, rounds INTEGER, PRIMARY KEY (name, url, target)) WITHOUT ROWID;
