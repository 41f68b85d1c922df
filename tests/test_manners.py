"""The crawler as a guest, and its guards."""

import gzip
import os
import ssl
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from ipaddress import ip_network
from itertools import pairwise

import pytest
import trustme

from crawler import guard
from crawler.failures import FetchError
from crawler.pool import Pool
from tests.support.product import until
from tests.support.site import Reply, redirect, rss, trickle
from tests.support.stories import about

TENNIS = about("tennis")


def bodies(desk):
    return [article for article in desk.export() if article["kind"] != "summary"]


def test_robots_txt_is_obeyed_after_a_redirect_too(desk, site):
    site["/robots.txt"] = "User-agent: sportsdesk\nDisallow: /private/"
    site["/hop"] = redirect("/private/b")
    site["/feed"] = rss([site.publish("/private/a", TENNIS[0]), {"link": f"{site.url}/hop"}])
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert not site.visited("/private")
    assert "robots.txt does not allow" in desk.run("why", f"{site.url}/hop")


def test_nothing_is_fetched_until_robots_txt_answers(desk, site):
    site["/robots.txt"], site["/feed"] = Reply(status=503), rss([site.publish("/a", TENNIS[0])])
    desk.follow(f"{site.url}/feed")
    assert "robots.txt answers 503" in desk.refusal("crawl")
    assert site.visited() == ["/robots.txt"]
    del site["/robots.txt"]
    desk.run("crawl")
    assert len(bodies(desk)) == 1


def test_crawl_delay_holds_across_sources_and_crawls(desk, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 2"
    site["/one"], site["/two"] = rss([site.publish("/a", TENNIS[0])]), rss([])
    desk.follow(f"{site.url}/one")
    desk.follow(f"{site.url}/two")
    desk.run("crawl")
    desk.run("sources", "add", f"{site.url}/two")
    assert len(site.visits) == 6
    assert min(later.at - earlier.at for earlier, later in pairwise(site.visits)) >= 2


def test_a_long_crawl_delay_is_kept_and_the_news_still_arrives_through_redirects(desk, site):
    site["/robots.txt"], site["/old"] = "User-agent: *\nCrawl-delay: 600", redirect("/feed", 301)
    site["/feed"], site["/hop"] = rss([site.publish("/a", TENNIS[0], link=f"{site.url}/hop")]), redirect("/a")
    desk.follow(f"{site.url}/old")
    turns = ["/robots.txt", "/old", "/feed", "/hop", "/a"]
    for count in range(1, len(turns) + 1):
        desk.run("crawl")
        assert site.visited() == turns[:count]
        desk.sql("update host_pauses set until = until - 600")
    assert [(article["kind"], article["url"]) for article in desk.export()] == [("article", f"{site.url}/a")]


def test_a_robots_txt_that_cannot_be_read_loses_no_page(desk, sites):
    feed, pages = sites(), sites(host="127.0.0.2")
    feed["/feed"], pages["/robots.txt"] = rss([pages.publish("/a", TENNIS[0])]), redirect("/robots.txt")
    desk.follow(f"{feed.url}/feed")
    desk.run("crawl")
    assert "robots.txt could not be read" in desk.run("why", f"{pages.url}/a")
    del pages["/robots.txt"]
    desk.run("crawl")
    assert len(bodies(desk)) == 1


def test_a_host_with_many_feeds_holds_up_no_other(desk, sites):
    busy, other = sites(), sites(host="127.0.0.2")
    other["/feed"] = rss([])
    busy["*"] = lambda _: until(lambda: other.visits) and rss([])
    for number in range(70):
        desk.follow(f"{busy.url}/{number}")
    desk.follow(f"{other.url}/feed")
    assert "Sources read: 71" in desk.run("crawl")


def test_scheduled_crawls_share_a_robots_txt_for_a_while(desk, site):
    site["/feed"] = rss([])
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    with desk.running() as daemon:
        for crawls, age in ((2, 3000), (3, 700)):
            desk.sql("update robots set fetched = fetched - ?", age)
            daemon.post("/api/jobs", json={"kind": "crawl"})
            until(lambda crawls=crawls: desk.jobs("crawl") == ["done"] * crawls)
    assert site.visited() == ["/robots.txt", "/feed", "/feed", "/robots.txt"]


def test_sources_take_turns_newest_first(desk, site):
    desk.set(crawl={"delay_seconds": 0.3})
    for name, stories in (("a", TENNIS[:3]), ("b", TENNIS[3:6])):
        site[f"/feed-{name}"] = rss(
            [site.publish(f"/p/{name}{n}", s, hours_ago=n) for n, s in enumerate(stories)][::-1]
        )
        desk.follow(f"{site.url}/feed-{name}")
    for first in ("/p/a0", "/p/b0"):  # whichever is asked for, it waits until both feeds have been read
        site[first] = lambda _, page=site[first]: until(lambda: desk.sql("select 1 from links")[5:]) and page
    desk.run("crawl")
    assert [path[-1] for path in site.visited("/p/")] == list("001122")


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_across_restarts(desk, site, as_date):
    when = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True) if as_date else "3600"
    site["/feed"] = Reply(status=503 if as_date else 429, headers={"Retry-After": when})
    desk.follow(f"{site.url}/feed")
    desk.attempt("crawl")
    desk.follow(f"{site.url}/other")
    desk.attempt("crawl")
    assert site.visited() == ["/robots.txt", "/feed"]
    assert "asked for a pause" in desk.sources()[1]["detail"]
    desk.sql("update host_pauses set until = until - 3600")
    desk.attempt("crawl")
    assert site.visited("/other")


def test_a_failing_site_is_backed_off_to_a_cap_and_recovers_unaided(desk, site):
    site["/feed"] = Reply(status=503)
    desk.follow(f"{site.url}/feed")
    waits = []
    for _ in range(10):
        desk.attempt("crawl")
        waits += [round(wait / 60) for (wait,) in desk.sql("select due - polled from sources")]
    assert waits == [15, 30, 60, 120, 240, 360, 360, 360, 360, 360]
    site["/feed"] = rss([site.publish("/a", TENNIS[0])])
    desk.run("crawl")
    assert (desk.sources()[0]["health"], len(bodies(desk))) == ("ok", 1)


def test_polls_slow_down_to_a_sources_own_pace(desk, site):
    items = [site.publish(f"/{n}", story, hours_ago=1 + n) for n, story in enumerate(TENNIS[:4])]
    site["/feed"] = rss(items)
    desk.follow(f"{site.url}/feed")
    waits = []
    for extra in ([], [], [], [], [site.publish("/new", TENNIS[5], hours_ago=0)]):
        site["/feed"] = rss(extra + items)
        desk.run("crawl")
        waits += [round(wait) / 60 for (wait,) in desk.sql("select due - polled from sources")]
    assert waits == [15, 22.5, 30, 30, 15]


def test_polls_are_conditional_but_not_for_ever(desk, site):
    items = [site.publish("/a", TENNIS[0])]
    site["/feed"] = lambda visit: (
        Reply(status=304) if visit.headers["If-None-Match"] else Reply(rss(items), headers={"ETag": '"1"'})
    )
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    items.append(site.publish("/b", TENNIS[1]))
    desk.run("crawl")
    assert (len(bodies(desk)), desk.sources()[0]["detail"]) == (1, "Nothing new")
    desk.sql("update sources set polls = 10")
    desk.run("crawl")
    assert len(bodies(desk)) == 2


def test_a_passing_failure_is_retried_and_a_finished_address_never(desk, site):
    site["/feed"] = rss([site.publish("/a", TENNIS[0]), site.publish("/b", TENNIS[1]), {"link": f"{site.url}/gone"}])
    whole, site["/b"] = site["/b"], Reply(status=500)
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert "will be tried again" in desk.run("why", f"{site.url}/b")
    site["/b"] = whole
    desk.run("crawl")
    desk.run("crawl")
    assert [site.visited().count(path) for path in ("/a", "/b", "/gone")] == [1, 2, 1]
    assert len(bodies(desk)) == 2


def test_private_addresses_and_files_are_refused(desk, sites, tmp_path):
    allowed, private = sites(host="127.0.0.2"), sites()
    (tmp_path / "secret.html").write_text(TENNIS[0]["text"])
    secret = (tmp_path / "secret.html").as_uri()
    allowed["/to-file"], allowed["/to-private"] = redirect(secret), redirect(f"{private.url}/b")
    refused = {
        f"{private.url}/a": "private address",
        f"http://localhost:{private.port}/c": "private address",
        f"{allowed.url}/to-private": "private address",
        f"{allowed.url}/to-file": "http and https",
        secret: "http and https",
    }
    allowed["/feed"] = rss([{"link": link} for link in refused])
    desk.set(crawl={"allow_networks": ["127.0.0.2/32"]})
    desk.follow(f"{allowed.url}/feed")
    desk.run("crawl")
    assert (private.visits, desk.export()) == ([], [])
    for link, reason in refused.items():
        assert reason in desk.run("why", link)


@pytest.mark.parametrize(
    "address",
    [
        "10.1.2.3",
        "100.64.0.1",
        "169.254.0.9",
        "0.0.0.0",
        "::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "fd00::1",
        "224.0.0.1",
    ],
)
def test_the_guard_knows_every_kind_of_private_address(address):
    with pytest.raises(FetchError, match="private"):
        guard.permitted("name", [address], [ip_network("127.0.0.0/8")])


def test_certificates_are_verified(desk, sites, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(tls)
    site = sites(tls=tls)
    site["/feed"] = rss([])
    desk.follow(f"https://localhost:{site.port}/feed")
    assert "certificate" in desk.refusal("crawl")
    assert not site.visits
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    desk.run("crawl", env=os.environ | {"SSL_CERT_FILE": str(tmp_path / "authority.pem")})
    assert site.visited("/feed")


def test_a_configured_proxy_carries_every_request(desk, sites):
    proxy, site = sites(), sites(host="127.0.0.2")
    proxy[f"{site.url}/feed"] = rss([site.publish("/a", TENNIS[0])])
    proxy[f"{site.url}/a"] = site["/a"]
    desk.set(crawl={"proxy": proxy.url.replace("//", "//me:secret@"), "allow_networks": ["127.0.0.2/32"]})
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert (len(bodies(desk)), site.visits) == (1, [])
    assert all(visit.headers["Proxy-Authorization"] for visit in proxy.visits)


def test_endless_and_huge_replies_are_cut_off_and_others_carry_on(desk, sites):
    bad, good = sites(), sites(host="127.0.0.2")
    bad["/slow"], bad["/huge"] = trickle, b"x" * 2**21
    bad["/endless"] = lambda _: Reply(b"x" * 2**16 for _ in range(10_000))
    bad["/bomb"] = Reply(gzip.compress(b" " * 2**26, 1), headers={"Content-Encoding": "gzip"})
    bad["/feed"] = rss([{"link": bad.url + path} for path in ("/slow", "/huge", "/endless", "/bomb")])
    good["/feed"] = rss([good.publish("/a", TENNIS[0])])
    desk.set(crawl={"timeout_seconds": 3, "max_page_mb": 1})
    desk.follow(f"{bad.url}/feed")
    desk.follow(f"{good.url}/feed")
    desk.run("crawl")
    assert len(bodies(desk)) == 1
    assert "within 3 seconds" in desk.run("why", f"{bad.url}/slow")
    assert all("limit of 1 MB" in desk.run("why", bad.url + path) for path in ("/huge", "/endless", "/bomb"))


def test_a_hang_or_a_crash_in_extraction_costs_one_page():
    with Pool(seconds_per_task=1, size=2) as pool:
        bad = [pool.submit(time.sleep, 60), pool.submit(os._exit, 1), pool.submit(int, "x")]
        good = [pool.submit(abs, -number) for number in range(20)]
        assert [each.result() for each in good] == list(range(20))
        assert all(isinstance(each.exception(), FetchError) for each in bad)
