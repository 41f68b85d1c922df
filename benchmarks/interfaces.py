"""Time every command, page and API call on a small archive and on a large one, with peak memory."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from tabulate import tabulate

from benchmarks.measuring import article, cost_of, megabytes, watching, write_articles
from tests.support.product import Daemon, Product, until
from tests.support.site import Site, rss, sitemap

REQUESTS = 40
CRAWLED_MEANWHILE = 20_000
READS = """
    / /sports/football /sports/swimming /sports/unsure /sports/golf?publisher=Paper+7 /sports/all?until={half_year}
    /search /search?q=the /search?q=putt /search?q=zorblat /search?q=the+said&sport=golf /search?q="in+the"
    /search?q=the&until={half_year} /articles/500 /review /models {cell} /topics /topics/1 /topics/2 /topics/1/edit
    /sources /sources/1 /sources.opml /sports /activity /classify /feeds /webhooks /healthz /metrics
    /feeds/football.atom /feeds/all.json /feeds/topics/1.atom /feeds/search.atom?q=the /api/articles
    /api/articles?q=the /api/articles?q=putt&sport=golf /api/articles/500 /api/sports /api/sources /api/models
    /api/models/1 /api/jobs /api/jobs/1 /api/openapi.json
""".split()  # noqa: SIM905
WRITES = (
    ("POST", "/api/classify", {"text": article(1, 1)["text"]}),
    ("PUT", "/api/articles/9/correction", {"sport": "golf"}),
    ("DELETE", "/api/articles/9/correction", None),
    ("POST", "/api/sources", {"url": "http://127.0.0.1:9/feed", "paused": True}),
    ("PATCH", "/api/sources/3", {"sport": "golf"}),
    ("PUT", "/api/served-model", {"model": "latest"}),
    ("POST", "/api/jobs", {"kind": "crawl"}),
)

Timing = tuple[str, str]


def commands(desk: Product, site: Site, size: int) -> Iterator[Timing]:
    write_articles(desk.folder / "archive.jsonl", size)
    desk.save("one.jsonl", [article(size, size)])
    site["/feed"] = rss([site.publish(f"/golf/{n}", article(size + n, size)) for n in range(50)])
    steps = (
        "import archive.jsonl", "retrain", "--help", "status", "classify one.jsonl", "classify archive.jsonl",
        f"sources add {site.url}/feed", "crawl", f"why {site.url}/golf/1", "sources list", "sources export",
        "sources edit 1 --sport golf", "models list", "sports list", "export", "export --sport swimming --format csv",
        "sports add padel", "sports rename padel Paddle", "sports merge paddle tennis", "models use latest",
        "study pairs --pair golf tennis", "backup all.zip", "restore --replace all.zip",
    )  # fmt: skip
    for step in steps:
        cost = cost_of(desk, *step.split(), succeeds=step != "status")
        yield step.replace(site.url, "URL"), f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"
    yield "database on disk", f"{(desk.data / 'sportsdesk.db').stat().st_size / 2**20:,.0f} MB"
    yield "backup on disk", f"{(desk.folder / 'all.zip').stat().st_size / 2**20:,.0f} MB"


def service(desk: Product, site: Site, size: int) -> Iterator[Timing]:
    desk.set(storage={"backups": 0}, crawl={"max_pages_per_source": CRAWLED_MEANWHILE, "delay_seconds": 0.01})
    with desk.running() as daemon, watching(daemon.process.pid) as whole:
        for name, names in (("A club", "Rovers"), ("A rare name", "Lindqvist")):
            began = time.perf_counter()
            daemon.submit("/topics/new", name=name, names=names).raise_for_status()
            yield f"save a topic: {name.lower()}", f"{time.perf_counter() - began:.2f} s"
        site["*"] = lambda visit: (
            site.publish(visit.path, article(size + 100 + int(visit.path[1:]), size)) and site.pop(visit.path)
        )
        site["/robots.txt"], site["/map.xml"] = (
            "",
            sitemap([{"link": f"{site.url}/{n}"} for n in range(CRAWLED_MEANWHILE)]),
        )
        source = desk.follow(f"{site.url}/map.xml")
        until(lambda: site.visited("/200"))
        places = {
            "cell": re.search(r'class="right"><a href="([^"]+)"', daemon.get("/models").text)[1],
            "half_year": time.strftime("%Y-%m-%d", time.gmtime(time.time() - 180 * 86400)),
        }
        for path in READS:
            yield f"GET {path}", _percentile(daemon, "GET", path.format(**places), None)
        for method, path, body in WRITES:
            yield f"{method} {path}", _percentile(daemon, method, path, body)
        if not desk.sql("select 1 from links where state = 'waiting' limit 1"):
            raise SystemExit("The crawl ended before the reads did")
        daemon.post("/api/jobs", json={"kind": "retrain"})
        until(lambda: desk.jobs("retrain").count("done") > 1, 900)
        daemon.delete(f"/api/sources/{source}")
        daemon.get("/articles/500")
        until(lambda: not desk.sql("select 1 from jobs where finished is null"), 900)
        process = psutil.Process(daemon.process.pid)
        until(lambda: not process.children())
        yield "idle daemon, with the model loaded", f"{megabytes(process):.0f} MB"
    yield "whole service, crawling and retraining at once", f"{whole.megabytes:.0f} MB"


def _percentile(daemon: Daemon, method: str, path: str, body: object) -> str:
    seconds = []
    for _ in range(REQUESTS):
        began = time.perf_counter()
        daemon.request(method, path, json=body).raise_for_status()
        seconds.append(time.perf_counter() - began)
    return f"{1000 * statistics.quantiles(seconds, n=20, method='inclusive')[-1]:.0f} ms"


def main(sizes: list[int]) -> None:
    table: dict[str, list[str]] = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            desk, site = Product(Path(scratch)), Site()
            for part in (commands, service):
                for name, figure in part(desk, site, size):
                    print(f"{size:>9,} {name}: {figure}", flush=True)
                    table.setdefault(name, []).append(figure)
    header = ["Requests are at the 95th percentile, during a crawl", *(f"{size:,} articles" for size in sizes)]
    print(tabulate([[name, *figures] for name, figures in table.items()], header, "github"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2000, 200_000])
    main(parser.parse_args().sizes)
