<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://fixture.test/</loc></url>
<url><loc>http://fixture.test/day/1001</loc></url>
<url><loc>http://fixture.test/day/1002</loc></url>
<url><loc>http://fixture.test/gate</loc></url>
<url><loc>http://fixture.test/yard/</loc></url>
</urlset>
