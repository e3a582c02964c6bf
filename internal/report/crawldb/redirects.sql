-- Follows the redirects of the crawl whose ids start at ?1 to their ends. A
-- chain of more than ?2 hops counts as a loop.

CREATE TEMP TABLE answered (url TEXT PRIMARY KEY, id INTEGER) WITHOUT ROWID;
INSERT INTO answered
SELECT u.url, u.id FROM answer a CROSS JOIN url u ON u.id = a.id
WHERE a.id >= ?1 AND u.url IN (SELECT location FROM answer WHERE id >= ?1 AND location IS NOT NULL);

WITH RECURSIVE walk (start, hops, url, path, at, passed) AS (
  SELECT a.id, 1, a.location, a.location, next.id, format(' %d ', a.id)
  FROM answer a LEFT JOIN answered next ON next.url = a.location
  WHERE a.id >= ?1 AND a.location IS NOT NULL
  UNION ALL
  SELECT start, walk.hops + 1, a.location, walk.path || ' ' || a.location, next.id, format('%s%d ', passed, at)
  FROM walk JOIN answer a ON a.id = at LEFT JOIN answered next ON next.url = a.location
  WHERE a.verdict = 'redirect' AND walk.hops < ?2 AND NOT instr(passed, format(' %d ', at))
), ends AS MATERIALIZED (
  SELECT start, max(walk.hops) AS hops, url, walk.path, a.status, a.error, a.verdict
  FROM walk LEFT JOIN answer a ON a.id = at GROUP BY start
)
UPDATE answer SET hops = ends.hops, path = ends.path, final_url = ends.url, final_status = ends.status,
  final_error = iif(ends.verdict = 'redirect', 'redirect-loop', ends.error),
  verdict = iif(ends.verdict = 'redirect', 'dead', coalesce(ends.verdict, 'unchecked'))
FROM ends WHERE answer.id = ends.start;

DROP TABLE answered;
