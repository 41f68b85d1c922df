"""A coordinator and its workers, through a real Redis."""

import json
import shutil
from contextlib import ExitStack
from itertools import pairwise

import pytest
import redis

from tests.support.archives import records
from tests.support.product import Product, until
from tests.support.redis_server import RedisServer
from tests.support.site import NOW, page, redirect, rss
from tests.support.stories import about, made_up

pytestmark = pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed")

DELAY = 0.4


@pytest.fixture
def server(tmp_path):
    started = RedisServer(tmp_path)
    yield started
    started.stop()


@pytest.fixture
def workers(desk, server, tmp_path):
    desk.set(workers={"redis_url": server.url})
    elsewhere = Product(tmp_path / "worker")
    elsewhere.set(workers={"redis_url": server.url})
    with ExitStack() as stack:
        started = [stack.enter_context(elsewhere.start("worker")) for _ in range(2)]
        for worker in started:
            stack.callback(stop, worker)
        until(lambda: elsewhere.log().count("ready") == 2)
        yield started
    assert not elsewhere.data.exists()


def stop(worker):
    worker.terminate()
    try:
        worker.wait(20)
    finally:
        worker.kill()


def stored(desk):
    return {article["url"]: article | {"id": 0, "story": 0} for article in desk.export()}


def test_workers_store_what_a_local_crawl_stores_through_a_kill_and_a_restart(desk, sites, server, workers, tmp_path):
    local, hosts = Product(tmp_path / "local"), [sites(host=f"127.0.0.{number}") for number in (1, 2, 3)]
    desk.set(crawl={"delay_seconds": DELAY})
    for site, neighbour in zip(hosts, hosts[1:] + hosts[:1], strict=True):
        neighbour.publish(f"/from/{site.port}", made_up("tennis", site.port))
        site["/moved"] = redirect(f"{neighbour.url}/from/{site.port}")
        items = [site.publish(f"/golf/{n}", made_up("golf", f"{site.port} {n}")) for n in range(20)]
        site["/feed"] = rss(items + [{"link": f"{site.url}/moved"}] * (site is hosts[0]))
        for each in (desk, local):
            each.follow(f"{site.url}/feed")

    def pages():
        return sum(len(site.visited("/golf/")) for site in hosts)

    with desk.running() as daemon:
        until(lambda: pages() >= 9)
        until(lambda: len(json.loads(desk.attempt("status", "--json").stdout)["workers"]) == 2)
        assert "Workers" in daemon.get("/activity").text
        workers[0].kill()
        until(lambda: pages() >= 36)
        server.stop()
        until(lambda: "Redis cannot be reached" in daemon.get("/").text)
        server.start()
        until(lambda: not desk.sql("select 1 from links where state = 'waiting'"), 150)
    for site in hosts:
        assert min(later.at - earlier.at for earlier, later in pairwise(site.visits)) >= DELAY
    local.run("crawl")
    assert stored(desk) == stored(local)
    assert len(stored(desk)) == 61


def test_workers_read_archives(desk, workers, tmp_path):
    for sport in ("golf", "tennis"):
        pages = [(f"http://127.0.0.1/{sport}/{n}", page(**made_up(sport, n), published=NOW)) for n in range(250)]
        (tmp_path / f"{sport}.warc.gz").write_bytes(b"".join(records(pages)))
    local = Product(tmp_path / "local")
    for each in (desk, local):
        assert "added: 500" in each.run("import", tmp_path / "golf.warc.gz", tmp_path / "tennis.warc.gz")
    assert stored(desk) == stored(local)


def test_what_comes_back_is_checked_and_stored_once(desk, site, server):
    site["/feed"] = rss([site.publish("/a", about("golf")[0])])
    desk.set(workers={"redis_url": server.url})
    source, stranger = desk.follow(f"{site.url}/feed"), desk.follow(f"{site.url}/paused", paused=True)
    connection = redis.Redis.from_url(server.url)
    connection.set("sportsdesk:worker:scripted", "idle")

    def answer(*messages):
        batch = until(lambda: connection.lpop("rq:queue:sportsdesk")).decode()
        connection.rpush(f"sportsdesk:messages:{batch}", *map(json.dumps, messages))

    def poll(source, path):
        return {"polls": [{"source": source, "entries": [{"url": site.url + path}]}]}

    def fetch(url):
        return {"fetches": [{"link": 1, "draft": {"url": url, "title": "Hello", "text": "A putt."}}]}

    with desk.start("crawl") as coordinator:
        answer({"polls": "nonsense"})
        answer(poll(stranger, "/b"), poll(source, "/a"), poll(source, "/c"), {"done": True})
        answer(fetch("javascript:alert(1)"), fetch(f"{site.url}/a"), fetch(f"{site.url}/twice"), {"done": True})
        assert coordinator.wait(60) == 0
    assert [article["url"] for article in desk.export()] == [f"{site.url}/a"]
    assert (desk.sql("select count(*) from links"), site.visits) == ([(1,)], [])
