"""A crawl's memory as it grows, an archive against a plain loop, and what a coordinator can take."""

import argparse
import gzip
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import article, cost_of
from crawler.pages import read_article
from sportsdesk import crawling, settings
from sportsdesk.desk import Desk
from sportsdesk.remote.protocol import MESSAGES, Message
from store.records import Entry, Fetch, Poll
from tests.support.archives import records
from tests.support.product import Product
from tests.support.site import NOW, Site, page, sitemap

PLAIN_LOOP = """
import sys, trafilatura, warcio
for record in warcio.ArchiveIterator(open(sys.argv[1], "rb")):
    trafilatura.extract(record.content_stream().read(), include_comments=False)
"""


def made_up_page(number: int) -> str:
    story = article(number, 1)
    return page(story["title"], story["text"], NOW)


def crawl_memory(folder: Path) -> None:
    for count in (1000, 20_000):
        desk, site = Product(folder / str(count)), Site()
        site["*"], site["/robots.txt"] = lambda visit: made_up_page(int(visit.path[1:])), ""
        site["/map.xml"] = sitemap([{"link": f"{site.url}/{number}"} for number in range(count)])
        desk.set(crawl={"max_pages_per_source": count})
        desk.follow(f"{site.url}/map.xml")
        cost = cost_of(desk, "crawl")
        [(stored,)] = desk.sql("select count(*) from articles")
        print(f"Crawl of {stored:,} pages: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def archive(folder: Path, saved_pages: Path | None) -> None:
    pages = (
        [gzip.decompress(path.read_bytes()) for path in sorted(saved_pages.glob("*.html.gz"))] if saved_pages else []
    )
    pages = pages or [made_up_page(number) for number in range(400)]
    addressed = [
        (f"http://127.0.0.{host}/news/{n}", content) for host in range(1, 5) for n, content in enumerate(pages)
    ]
    (folder / "pages.warc.gz").write_bytes(b"".join(records(addressed)))
    ours, began = cost_of(Product(folder / "archive"), "import", folder / "pages.warc.gz"), time.perf_counter()
    subprocess.run([sys.executable, "-c", PLAIN_LOOP, folder / "pages.warc.gz"], check=True, capture_output=True)
    theirs = time.perf_counter() - began
    rate = len(addressed) / ours.seconds
    print(f"Archive of {len(addressed):,} pages: {rate:.0f} a second, {theirs / ours.seconds:.1f} times the plain loop")


def coordinator(folder: Path, count: int = 5000) -> None:
    """Workers' messages are made beforehand, so that this times only their checking, sorting and storing."""
    product = Product(folder / "coordinator")
    product.set(crawl={"max_pages_per_source": count})
    product.load(article(2 * number + 1, count) for number in range(1000))
    product.run("retrain")
    source, desk = (
        product.follow("http://127.0.0.1:9/"),
        Desk(product.data, settings.load(product.folder / "settings.toml")),
    )
    urls = [f"http://127.0.0.1:9/{number}" for number in range(count)]
    fetches = [
        Fetch(link=n + 1, draft=read_article(made_up_page(count + n).encode(), url)) for n, url in enumerate(urls)
    ]
    messages = [Message(polls=[Poll(source=source, entries=[Entry(url=url) for url in urls])])]
    messages += [Message(fetches=fetches[start : start + 100]) for start in range(0, count, 100)]
    sent = [MESSAGES.dump_json(message) for message in messages]
    with closing(desk.open()) as db:
        recorder, began = crawling.Recorder(desk, db, lambda _: None), time.perf_counter()
        for message in map(MESSAGES.validate_json, sent):
            recorder([*message.polls, *message.fetches])
    print(f"Coordinator: {recorder.tally['stored'] / (time.perf_counter() - began):,.0f} articles a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="?", type=Path, help="a folder of real pages, as *.html.gz, for the archive")
    with tempfile.TemporaryDirectory() as scratch:
        archive(Path(scratch), parser.parse_args().pages)
        coordinator(Path(scratch))
        crawl_memory(Path(scratch))
