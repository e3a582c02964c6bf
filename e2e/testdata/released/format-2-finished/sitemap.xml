<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://fixture.test/</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
<url><loc>http://fixture.test/about</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
<url><loc>http://fixture.test/deep/</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
<url><loc>http://fixture.test/deep/end</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
<url><loc>http://fixture.test/new</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
<url><loc>http://fixture.test/news</loc><lastmod>2026-12-29T17:40:08Z</lastmod></url>
<url><loc>http://fixture.test/report.pdf</loc><lastmod>2020-06-01T00:00:00Z</lastmod></url>
</urlset>
