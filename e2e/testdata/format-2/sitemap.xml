<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://fixture.test/</loc></url>
<url><loc>http://fixture.test/day/1001</loc></url>
<url><loc>http://fixture.test/gate</loc></url>
<url><loc>http://fixture.test/hall/</loc></url>
<url><loc>http://fixture.test/item/01ba4719c80b6fe911b091a7c05124b64eeece964e09c058ef8f9805daca546b</loc></url>
<url><loc>http://fixture.test/item/021fb596db81e6d02bf3d2586ee3981fe519f275c0ac9ca76bbcf2ebb4097d96</loc></url>
<url><loc>http://fixture.test/item/043a718774c572bd8a25adbeb1bfcd5c0256ae11cecf9f9c3f925d0e52beaf89</loc></url>
<url><loc>http://fixture.test/item/04d6c0c946716aac894fc1653383543a91faab601302cf011607c82f06304651</loc></url>
<url><loc>http://fixture.test/item/0605d1534eb8995fe8fc7dcf1fac025ea5e26fc26d6b1fc2c79aa0f04159ef41</loc></url>
<url><loc>http://fixture.test/yard/</loc></url>
</urlset>
