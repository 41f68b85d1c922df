"""Pages, feeds and the API over HTTP."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sportsdesk.desk import Desk
from sportsdesk.settings import Settings
from tests.support.product import Product, free_port, until
from tests.support.site import rss
from tests.support.stories import about, labelled

PAGES = ("/", "/sports/tennis", "/sports/unsure", "/search", "/review", "/models", "/sources", "/sports", "/activity")
PAGES += ("/topics", "/topics/new", "/classify", "/feeds", "/webhooks", "/healthz", "/metrics", "/feeds/all.atom")
HOSTILE = {
    "title": '<script>alert(1)</script><img src=x onerror="alert(2)"> tennis \x0b',
    "text": "<b>Wimbledon</b> tennis ]]>",
    "url": "javascript:alert(3)",
    "publisher": '"><i>',
    "published": "2025-04-01",
    "label": "tennis",
}
NAMES = {
    "title": "Ødegaard and Mbappé trade goals",
    "text": "O'Sullivan saw it end 2-1 AND left Łódź.",
    "label": "football",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A daemon with a trained model, which its tests only read."""
    desk = Product(tmp_path_factory.mktemp("library"))
    rows = [
        row
        | {
            "published": f"2025-03-{1 + n % 28:02}T12:00:00Z",
            "publisher": f"Paper {n % 2}",
            "url": f"http://127.0.0.1/{n}",
        }
        for n, row in enumerate(labelled("golf", "cricket", "tennis"))
    ]
    copy = rows[0] | {"url": "http://127.0.0.2/copy", "publisher": "Copier"}
    desk.load(
        [*rows, copy, NAMES, HOSTILE, {"title": "Golf clip", "text": "Watch it.", "kind": "video", "label": "golf"}]
    )
    desk.run("retrain")
    with desk.running() as daemon:
        yield daemon


def test_every_page_answers_empty_and_full(desk, library):
    with desk.running() as empty:
        for path in PAGES:
            assert (path, empty.get(path).status_code, library.get(path).status_code) == (path, 200, 200)
        assert "There are no sources" in empty.get("/").text
    for path in (
        "/articles/999",
        "/articles/" + "9" * 30,
        "/sports/quidditch",
        "/topics/1",
        "/models/9",
        "/studies/x",
    ):
        assert library.get(path).status_code == 404
    assert library.get("/search?since=soon").status_code == library.get("/search?after=x").status_code == 400


@pytest.mark.parametrize("query", ["odegaard", "MBAPPE", "lodz", "O'Sullivan", "2-1 AND left", '"trade goals" -golf'])
def test_search_finds_words_however_they_are_written(library, query):
    assert [article["title"] for article in library.articles(q=query)] == [NAMES["title"]]


def test_matches_are_marked_and_shown_as_written(library):
    assert "<mark>Ødegaard</mark> and <mark>Mbappé</mark>" in library.get("/search?q=odegaard+mbappe").text


@given(st.text("\"'*-^:(){} aANDORT\0é%_\\", max_size=12))
def test_no_search_is_an_error(library, query):
    assert library.get("/search", params={"q": query}).status_code == 200


def test_filters_and_paging_give_each_article_once(library):
    seen, after = [], ""
    while after is not None:
        page = library.get("/api/articles", params={"limit": 7, "after": after}).json()
        seen, after = seen + [article["id"] for article in page["articles"]], page["next"]
    assert sorted(seen) == list(range(1, 80))
    found = library.articles(sport="golf", publisher="Paper 0", since="2025-03-03", until="2025-03-05")
    assert [article["published"][:10] for article in found] == ["2025-03-05", "2025-03-03"]


def test_a_story_is_shown_once_with_its_outlets(library):
    page = library.get("/sports/golf").text
    assert page.count(about("golf")[0]["title"]) == 1
    assert "Paper 0, Copier" in page
    assert about("golf")[0]["title"] in library.get("/search?publisher=Copier").text


def test_readers_accept_the_feeds(library):
    reply = library.get("/feeds/golf.atom")
    feed = feedparser.parse(reply.content)
    assert (feed.bozo, feed.version, len({entry.id for entry in feed.entries}), len(feed.entries)) == (
        False,
        "atom10",
        25,
        25,
    )
    assert all(entry.summary and entry.link and entry.tags[1].term == "medtop:20000940" for entry in feed.entries)
    assert library.get("/feeds/golf.atom", headers={"If-None-Match": reply.headers["ETag"]}).status_code == 304
    assert [item["id"] for item in library.get("/feeds/golf.json").json()["items"]] == [
        entry.id for entry in feed.entries
    ]
    assert len(library.get("/feeds/golf.json?videos_and_live=1").json()["items"]) == 26
    assert feedparser.parse(library.get("/feeds/search.atom?q=mbappe").content).entries[0].title == NAMES["title"]


def test_markup_and_script_links_are_harmless_everywhere(library):
    for path in ("/", "/sports/tennis", "/search?q=tennis+wimbledon", "/articles/78", "/feeds/tennis.atom"):
        reply = library.get(path)
        assert "alert(1)" in reply.text
        assert not re.search(r"<script>|<img|<b>Wim|<i>|javascript:", reply.text)
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert not feedparser.parse(library.get("/feeds/tennis.atom").content).bozo


def test_a_confusion_cell_opens_its_articles(library):
    link, count = re.search(r'class="right"><a href="([^"]+)">(\d+)', library.get("/models").text).groups()
    assert library.get(link).text.count('class="headline"') == int(count)


def test_a_topic_takes_what_is_about_it(desk, site):
    rows = {
        "headline": {"title": "Rovers win again"},
        "tagged": {"title": "A late winner", "tags": ["Wexcombe Rovers"]},
        "repeated": {"title": "Derby day", "text": "Rovers led. Then the Røvers fell behind, but Rovers won."},
        "passing": {"title": "United sign a keeper", "text": "He left Wexcombe Rovers. Wexcombe Rovers said nothing."},
        "excluded": {"title": "Rovers Women win again"},
        "other sport": {"title": "Rovers win at cricket", "label": "cricket"},
    }
    desk.load({"label": "football", "id": name} | row for name, row in rows.items())
    with desk.running() as daemon:
        fields = {
            "name": "Rovers",
            "names": "Rovers\nWexcombe Rovers",
            "exclusions": "Rovers Women",
            "sport": "football",
        }
        assert "Derby day" in daemon.submit("/topics/new", preview="", **fields).text
        daemon.submit("/topics/new", **fields)
        assert {article["imported_id"] for article in daemon.articles(topic=1)} == {"headline", "tagged", "repeated"}
        site["/feed"] = rss([{"link": f"{site.url}/soccer/a", "title": "Rovers sack their manager"}])
        source = daemon.post("/api/sources", json={"url": f"{site.url}/feed"}).json()["id"]
        until(lambda: len(daemon.get("/feeds/topics/1.json").json()["items"]) == 4)
        daemon.submit("/topics/1/edit", sources=source, **fields)
        assert [article["title"] for article in daemon.articles(topic=1)] == ["Rovers sack their manager"]


def test_the_live_score_keeps_the_first_answer(desk, site):
    site["/feed"] = rss([site.publish(f"/{n}", story) for n, story in enumerate(about("golf")[:2])])
    desk.follow(f"{site.url}/feed", sport="cricket")
    desk.run("crawl")
    desk.run("sports", "add", "cricket", "putt", "birdie", "fairway", "hole", "tee", "bogey")
    live = desk.rows("models", "list", "--json")[0]["live"]
    assert (live["count"], live["f1"], live["interval"]) == (2, 0, None)


def test_foreign_hosts_cross_site_changes_and_unannounced_proxies_are_refused(library):
    assert library.get("/", headers={"Host": "rebound.example"}).status_code == 400
    assert library.get("/", headers={"X-Forwarded-For": "127.0.0.9"}).status_code == 403
    for headers in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert library.post("/api/jobs", json={"kind": "crawl"}, headers=headers).status_code == 403
    assert library.post("/jobs/crawl").status_code == 400
    assert (
        library.post("/api/jobs", data='{"kind": "crawl"}', headers={"Content-Type": "text/plain"}).status_code == 400
    )
    assert not [job for job in library.get("/api/jobs").json()["jobs"] if job["kind"] == "crawl"]


@pytest.mark.parametrize("exposure", [{"host": "0.0.0.0"}, {"public_url": "https://news.example/"}])
def test_it_will_not_be_exposed_without_a_password(desk, exposure):
    desk.forgo_starter_sources()
    desk.set(dashboard=exposure)
    assert "set a password" in desk.refusal("run")


def test_behind_a_proxy_pages_need_a_login_the_api_a_token_and_feeds_their_keys(desk):
    port = free_port()
    desk.set(
        dashboard={
            "port": port,
            "public_url": f"http://127.0.0.1:{port}/desk",
            "password": "pässword",
            "public_feeds": ["golf"],
        }
    )
    desk.load(labelled("tennis", each=1))
    with desk.running() as daemon:
        daemon.headers["X-Forwarded-For"] = "127.0.0.9"
        assert urlsplit(daemon.get("/articles/1").url).path == "/desk/login"
        assert [daemon.get(path).status_code for path in ("/api/articles", "/metrics", "/feeds/tennis.atom")] == [
            401,
            401,
            403,
        ]
        assert daemon.get("/feeds/golf.atom").status_code == daemon.get("/healthz").status_code == 200
        assert daemon.submit("/login?next=//127.0.0.1:9/", "/login", password="pässword").url == f"{daemon.url}/"
        page = daemon.get("/feeds").text
        token = {"Authorization": re.search(r"Bearer \w+", page)[0]}
        key = parse_qs(urlsplit(re.search(r'/desk/feeds/tennis.atom[^"]+', page)[0]).query)
        signed_in, daemon.cookies = daemon.cookies, type(daemon.cookies)()
        assert daemon.get("/api/articles", headers=token).status_code == 200
        assert f"{daemon.url}/articles/1" in daemon.get("/feeds/tennis.atom", params=key).text
        assert daemon.get("/feeds/all.atom", params=key).status_code == 403
        assert [daemon.submit("/login", "/login", password="guess").status_code for _ in range(6)] == [401] * 5 + [429]
        daemon.cookies = signed_in
        daemon.submit("/keys")
        daemon.cookies = type(daemon.cookies)()
        assert daemon.get("/api/articles", headers=token).status_code == 401
        daemon.url = daemon.url.removesuffix("/desk")  # as from a proxy that strips the prefix
        assert daemon.get("/feeds/golf.atom").status_code == 200


def test_the_api_keeps_to_its_description(desk):
    """The crawl lock is held throughout, so that no address that the fuzzer invents is ever fetched."""
    desk.load(labelled("golf", "tennis", each=3))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with Desk(desk.data, Settings()).lock("crawl"), desk.running() as daemon:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{daemon.url}/api/openapi.json",
            "--checks",
            checks,
        ]
        options = ["--max-examples", "15", "--seed", "1", "--phases", "coverage,fuzzing"]
        done = subprocess.run([*command, *options], cwd=desk.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
