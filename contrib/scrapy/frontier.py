"""A spider that stands in for pipecrawl's fetch: a frontier in, page records out.

    scrapy runspider frontier.py < frontier.jsonl | extract

It follows nothing itself, not even redirects: extract and dedupe decide what comes next.
"""

import codecs
import inspect
import json
import sys
from collections.abc import AsyncIterator, Iterator
from datetime import datetime, timezone
from string import punctuation
from typing import Any
from urllib.parse import quote, urldefrag, urljoin, urlsplit

from OpenSSL import SSL
from scrapy import Request, Spider, signals
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.robotstxt import RobotParser
from scrapy.settings import BaseSettings
from twisted.internet import defer, error
from twisted.python.failure import Failure

Record = dict[str, Any]

# These replace Scrapy's own defaults, and yield to a project's settings and to -s.
DEFAULTS = {"ROBOTSTXT_OBEY": True, "LOG_LEVEL": "WARNING", "TELNETCONSOLE_ENABLED": False}

LINK_FIELDS = ("from", "kind", "anchor", "rel", "external", "skip", "lastmod", "orphan")
KEPT_HEADERS = ("link", "refresh", "x-robots-tag")

# extract encodes queries in the page's charset, and knows it by the name that browsers use.
CHARSETS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jp": "euc-jp",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-roman": "macintosh",
}


class WaitingRobotsMiddleware(RobotsTxtMiddleware):
    """Scrapy 2.14 gives robots.txt to one of the requests that wait for it, and lets the rest through."""

    async def robot_parser(self, request: Request) -> RobotParser | None:
        await super().robot_parser(request)
        return await super().robot_parser(request)  # by now it is stored

    @classmethod
    def install(cls, settings: BaseSettings) -> None:
        """Takes the place of Scrapy's own, unless the project has moved or removed that."""
        own = f"{RobotsTxtMiddleware.__module__}.{RobotsTxtMiddleware.__name__}"
        middlewares = settings["DOWNLOADER_MIDDLEWARES"]
        if inspect.iscoroutinefunction(RobotsTxtMiddleware.robot_parser) and own not in middlewares:
            middlewares.update({own: None, cls: settings["DOWNLOADER_MIDDLEWARES_BASE"][own]})


class FrontierSpider(Spider):
    """Requests each URL of standard input, or of -a frontier=FILE, and writes a record for it."""

    name = "frontier"

    def __init__(self, frontier: str = "-", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        source = sys.stdin.fileno() if frontier == "-" else frontier
        self.lines = open(source, encoding="utf-8-sig")  # noqa: SIM115 - read while the spider runs

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        for name, value in DEFAULTS.items():
            settings.set(name, value, priority="default")
        WaitingRobotsMiddleware.install(settings)

    async def start(self) -> AsyncIterator[Request]:
        """From Scrapy 2.13 on, which would otherwise take the whole frontier into memory."""
        assert self.crawler.engine
        for request in self.start_requests():
            if self.crawler.engine.needs_backout():
                await self.crawler.signals.wait_for(signals.scheduler_empty)  # type: ignore[no-untyped-call]
            yield request

    def start_requests(self) -> Iterator[Request]:
        for number, line in enumerate(map(str.strip, self.lines), 1):
            if not line or line.startswith("#"):
                continue
            try:
                entry = frontier_entry(line)
            except (ValueError, KeyError, TypeError):
                self.logger.error("line %d is neither a URL nor a record with one; skipped", number)
                continue
            try:
                yield self.request(entry)
            except ValueError as cause:
                write(entry | {"error": "invalid", "detail": str(cause)})

    def request(self, entry: Record) -> Request:
        if urlsplit(entry["url"]).scheme not in ("http", "https"):  # Scrapy would read file: too
            raise ValueError("not an http or https URL")
        meta = {"entry": entry, "dont_redirect": True, "handle_httpstatus_all": True}
        return Request(entry["url"], self.answered, errback=self.failed, meta=meta, dont_filter=True)

    def answered(self, response: Response) -> None:
        write(response.meta["entry"] | page_fields(response))

    def failed(self, failure: Failure) -> None:
        entry = failure.request.meta["entry"]  # type: ignore[attr-defined]  # Scrapy adds it
        write(entry | {"error": error_word(failure.value), "detail": str(failure.value), "at": now()})


def frontier_entry(line: str) -> Record:
    if not line.startswith("{"):
        return {"url": urldefrag(line if "://" in line else "https://" + line).url, "depth": 0}
    record = json.loads(line)
    link = {name: record[name] for name in LINK_FIELDS if name in record}
    return {"url": str(record["url"]), "depth": int(record.get("depth", 0))} | link


def page_fields(response: Response) -> Record:
    def header(name: str) -> str:
        return b"\n".join(response.headers.getlist(name)).decode(errors="replace")

    text = response if isinstance(response, TextResponse) else None
    charset = codecs.lookup(text.encoding).name if text else ""
    return {
        "status": response.status,
        "type": header("content-type").partition(";")[0].strip().lower() or (text and "text/html"),
        "location": location(response),
        "bytes": len(response.body),
        "ms": round(1000 * response.meta.get("download_latency", 0)),
        "at": now(),
        "etag": header("etag"),
        "modified": header("last-modified"),
        "charset": CHARSETS.get(charset, charset),
        "headers": {name: header(name) for name in KEPT_HEADERS if header(name)},
        "truncated": "dataloss" in response.flags,
        "body": text and text.text,
    }


def location(response: Response) -> str:
    target = quote(response.headers.get("location") or b"", safe=punctuation)
    if not target or response.status // 100 != 3:
        return ""
    try:
        return urljoin(response.url, target)
    except ValueError:
        return target  # extract marks it as invalid


def error_word(cause: BaseException | None) -> str:
    """Twisted wraps what broke an open connection in a list of reasons."""
    for reason in getattr(cause, "reasons", ()):
        return "tls" if isinstance(reason.value, SSL.Error) else "body"
    if isinstance(cause, IgnoreRequest):
        return "robots" if "robots.txt" in str(cause) else "invalid"
    if isinstance(cause, error.DNSLookupError):
        return "dns"
    if isinstance(cause, (error.TimeoutError, error.TCPTimedOutError, defer.TimeoutError)):
        return "timeout"
    return "body" if isinstance(cause, defer.CancelledError) else "connect"


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def write(page: Record) -> None:
    """Bypasses the project's item pipelines, which expect its own items."""
    fields = {name: value for name, value in page.items() if value or name == "depth"}
    line = json.dumps(fields, ensure_ascii=False, separators=(",", ":")) + "\n"
    try:
        sys.stdout.buffer.write(line.encode(errors="replace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError as closed:
        raise CloseSpider("the reader has gone") from closed
