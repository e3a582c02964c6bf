-- The tables with singular names hold ids; the views over them are for people.
-- Each crawl's URLs take one run of ids: first its pages in order of URL, then
-- all other URLs in order of domain and URL.

CREATE TABLE crawls (
  id             INTEGER PRIMARY KEY,
  site           TEXT NOT NULL,
  start_url      TEXT,
  state          TEXT NOT NULL,
  started        TEXT,
  sitewide_pages INTEGER NOT NULL, -- an outbound URL on this many pages is part of the template
  fingerprint    TEXT              -- of the crawl's files, once its pages are fetched
);

-- Most outbound URLs have one link. It stands here and not in link, which
-- nearly halves the rows of a site that links out a lot.
CREATE TABLE url (
  id      INTEGER PRIMARY KEY,
  url     TEXT NOT NULL,
  domain  INTEGER,          -- NULL unless it is linked as outbound
  inlinks INTEGER NOT NULL, -- other pages that link to it
  source INTEGER, kind TEXT, anchor TEXT, rel TEXT,
  template INTEGER          -- 1 if all outbound links to it are part of the template, else NULL
);

CREATE TABLE page (
  id INTEGER PRIMARY KEY, crawl INTEGER NOT NULL, level INTEGER NOT NULL, depth INTEGER NOT NULL,
  orphan INTEGER, indexable INTEGER NOT NULL, checked_only INTEGER NOT NULL,
  content_hash TEXT,               -- equal for pages with the same content
  like_canonical INTEGER NOT NULL, -- it is nearly the same as its canonical
  all_facts INTEGER NOT NULL       -- its record has h1, words and so on
  {fact columns}
);

CREATE TABLE rank (id INTEGER PRIMARY KEY, pagerank REAL NOT NULL);

-- What a page or a checked URL answered. The verdict and the final columns are
-- those of the end of its redirects.
CREATE TABLE answer (
  id INTEGER PRIMARY KEY, crawl INTEGER NOT NULL,
  status INTEGER, error TEXT, detail TEXT, location TEXT, verdict TEXT NOT NULL,
  hops INTEGER, path TEXT, final_url TEXT, final_status INTEGER, final_error TEXT
);

-- A kind of NULL stands for 'a', here and in url.
CREATE TABLE link (
  target INTEGER NOT NULL, source INTEGER NOT NULL, kind TEXT, anchor TEXT, rel TEXT, skip TEXT, template INTEGER,
  PRIMARY KEY (target, source)
) WITHOUT ROWID;

-- The texts of a link besides its anchor, as a JSON array.
CREATE TABLE further_anchor (target INTEGER NOT NULL, source INTEGER NOT NULL, texts TEXT NOT NULL, PRIMARY KEY (target, source)) WITHOUT ROWID;

CREATE TABLE domain (
  id INTEGER PRIMARY KEY, crawl INTEGER NOT NULL, domain TEXT NOT NULL,
  first_url INTEGER NOT NULL, last_url INTEGER NOT NULL, -- these stand in for an index
  refs INTEGER NOT NULL, urls INTEGER NOT NULL, pages INTEGER NOT NULL,
  sitewide INTEGER NOT NULL, nofollow INTEGER NOT NULL, template INTEGER NOT NULL, template_nofollow INTEGER NOT NULL
);

CREATE TABLE listed (id INTEGER PRIMARY KEY, crawl INTEGER NOT NULL, sitemap TEXT, lastmod TEXT, skip TEXT);

CREATE TABLE left_out (id INTEGER PRIMARY KEY, reason TEXT NOT NULL, instead TEXT);

CREATE VIEW pages AS
SELECT u.url, a.status, p.depth, p.title, u.inlinks, r.pagerank, a.verdict, a.error, a.detail, a.location,
  p.type, p.bytes, p.ms, p.at, p.level, p.kind, p.description, p.lang, p.canonical, p.noindex, p.hash,
  p.links, p.external_links, p.orphan, p.needs_js, p.rendered, p.truncated,
  p.indexable, p.crawl, p.id, p.checked_only{other facts},
  (SELECT reason FROM left_out WHERE id = p.id) AS left_out
FROM page p JOIN url u ON u.id = p.id AND u.domain IS NULL JOIN answer a ON a.id = p.id JOIN rank r ON r.id = p.id;

CREATE VIEW errors AS
SELECT url, status, error, detail, verdict, depth, inlinks, crawl FROM pages
WHERE error IS NOT NULL OR location IS NULL AND verdict <> 'ok'
UNION ALL
SELECT url, status, final_error, NULL, verdict, (SELECT depth FROM page WHERE id = r.id), inlinks, crawl FROM redirects r
WHERE final_error = 'redirect-loop' AND (SELECT error FROM answer WHERE id = r.id) IS NULL;

CREATE VIEW internal_links AS
SELECT t.url, s.url AS from_url, coalesce(l.kind, 'a') AS kind, l.anchor, l.rel, l.skip,
  a.status, a.verdict, (SELECT crawl FROM page WHERE id = l.source) AS crawl
FROM url t JOIN link l ON l.target = t.id JOIN url s ON s.id = l.source AND s.domain IS NULL
  LEFT JOIN answer a ON a.id = t.id
WHERE t.domain IS NULL;

CREATE VIEW external_links AS
SELECT t.url, d.domain, s.url AS from_url,
  coalesce(l.kind, t.kind, 'a') AS kind, coalesce(l.anchor, t.anchor) AS anchor, coalesce(l.rel, t.rel) AS rel,
  t.inlinks >= c.sitewide_pages AS sitewide, a.status, a.verdict, d.crawl,
  coalesce(l.template, t.template, 0) AS template
FROM domain d JOIN crawls c ON c.id = d.crawl
  CROSS JOIN url t ON t.id BETWEEN d.first_url AND d.last_url AND t.domain = d.id
  LEFT JOIN link l ON l.target = t.id JOIN url s ON s.id = coalesce(l.source, t.source) LEFT JOIN answer a ON a.id = t.id;

CREATE VIEW links AS
SELECT url, from_url, kind, anchor, rel, 0 AS external, skip, status, verdict, crawl FROM internal_links
UNION ALL
SELECT url, from_url, kind, anchor, rel, 1, NULL, status, verdict, crawl FROM external_links;

CREATE VIEW anchors AS
SELECT from_url, url, anchor, crawl FROM links WHERE anchor IS NOT NULL AND kind IN ('a', 'area')
UNION ALL
SELECT s.url, t.url, x.value, p.crawl
FROM further_anchor f JOIN url t ON t.id = f.target JOIN url s ON s.id = f.source JOIN page p ON p.id = f.source, json_each(f.texts) x;

CREATE VIEW external_domains AS
SELECT domain, refs, urls, pages, sitewide, refs - template AS editorial, nofollow, crawl,
  template, template_nofollow, nofollow - template_nofollow AS editorial_nofollow
FROM domain;

-- A redirect is no linking page: the fault belongs to the page that links to the redirect.
-- A sitemap stands for a linking page, and a start URL has none.
CREATE VIEW broken_links AS
WITH dead AS NOT MATERIALIZED (
  SELECT t.*, iif(a.hops, a.final_status, a.status) AS status, iif(a.hops, a.final_error, a.error) AS error, a.final_url, a.crawl
  FROM answer a CROSS JOIN url t ON t.id = a.id WHERE a.verdict = 'dead'
)
SELECT d.url, s.url AS from_url, coalesce(l.anchor, d.anchor) AS anchor, coalesce(l.kind, d.kind, 'a') AS kind,
  d.status, d.error, d.final_url, d.domain IS NOT NULL AS external, d.inlinks, d.crawl, d.id
FROM dead d LEFT JOIN link l ON l.target = d.id JOIN url s ON s.id = coalesce(l.source, d.source)
WHERE (SELECT location FROM answer WHERE id = s.id) IS NULL AND s.id <> d.id
UNION ALL
SELECT d.url, e.sitemap, NULL, 'sitemap', d.status, d.error, d.final_url, d.domain IS NOT NULL, d.inlinks, d.crawl, d.id
FROM dead d CROSS JOIN listed e ON e.id = d.id
UNION ALL
SELECT d.url, NULL, NULL, 'start', d.status, d.error, d.final_url, 0, d.inlinks, d.crawl, d.id
FROM dead d CROSS JOIN page p ON p.id = d.id WHERE p.depth = 0;

CREATE VIEW refused AS
SELECT u.url, iif(a.hops, a.final_status, a.status) AS status, iif(a.hops, a.final_error, a.error) AS error, a.final_url,
  u.domain IS NOT NULL AS external, u.inlinks, a.crawl
FROM answer a CROSS JOIN url u ON u.id = a.id
WHERE a.verdict = 'refused' AND (u.inlinks > 0 OR u.id IN (SELECT id FROM page));

CREATE VIEW redirects AS
SELECT u.url, a.status, a.location, a.hops, a.path, a.final_url, a.final_status, a.final_error, a.verdict, u.inlinks, p.crawl, p.id
FROM answer a CROSS JOIN page p ON p.id = a.id JOIN url u ON u.id = a.id AND u.domain IS NULL
WHERE a.hops > 0;

CREATE VIEW sitemap_entries AS
SELECT u.url, e.sitemap, e.lastmod, e.skip, a.status, a.error, a.verdict, a.final_url,
  iif(a.hops, a.final_status, a.status) AS final_status, iif(a.hops, a.final_error, a.error) AS final_error,
  p.noindex, p.canonical, p.orphan, e.crawl
FROM listed e JOIN url u ON u.id = e.id LEFT JOIN answer a ON a.id = e.id LEFT JOIN page p ON p.id = e.id;
