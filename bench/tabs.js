// A plain Playwright crawler, for comparison: it opens each page of a site in one of a few tabs, and prints its URL.
// Usage: node tabs.js PLAYWRIGHT_PACKAGE BROWSER TABS URL
"use strict";
const [library, executablePath, tabs, start] = process.argv.slice(2);
const { chromium } = require(library);

async function main() {
  const browser = await chromium.launch({ executablePath });
  const pages = await Promise.all(Array.from({ length: Number(tabs) }, () => browser.newPage()));
  const seen = new Set([start]);
  for (let level = [start]; level.length > 0; ) {
    const next = [];
    await Promise.all(pages.map(async (page) => {
      for (let url; (url = level.pop()); ) {
        await page.goto(url);
        await page.waitForSelector("a[href]", { state: "attached" });
        await page.content();
        for (const link of await page.$$eval("a[href]", (all) => all.map((a) => a.href))) {
          if (!seen.has(link) && link.startsWith(start)) next.push(link);
          seen.add(link);
        }
        console.log(url);
      }
    }));
    level = next;
  }
  await browser.close();
}

main();
