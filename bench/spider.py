"""Scrapy as a peer in the benchmark: it follows every a[href] within one host."""

from typing import Any, ClassVar
from urllib.parse import urlsplit

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Peer(CrawlSpider):
    name = "peer"
    custom_settings: ClassVar = {  # type: ignore[misc]
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }

    def __init__(self, url: str, **kwargs: Any) -> None:
        self.start_urls = [url]
        self.rules = [Rule(LinkExtractor(allow_domains=urlsplit(url).netloc, tags="a"))]
        super().__init__(**kwargs)
