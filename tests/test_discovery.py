"""Any address becomes articles."""

import gzip
import json
from datetime import datetime, timedelta

from tests.support.site import NOW, Reply, page, redirect, rss, sitemap
from tests.support.stories import about

TENNIS, GOLF = about("tennis"), about("golf")


def links_to(items):
    return "".join(f'<h2><a href="{item["link"]}">{item["title"]}</a></h2>' for item in items)


def titles(desk):
    return {article["title"] for article in desk.export()}


def test_a_feed_becomes_whole_sorted_articles(desk, site):
    site["/feed"] = rss([site.publish("/news/final", TENNIS[0])])
    assert "a feed that lists 1" in desk.run("sources", "add", f"{site.url}/feed")
    desk.run("crawl")
    [article] = desk.export()
    assert (article["title"], article["text"]) == (TENNIS[0]["title"], TENNIS[0]["text"])
    assert datetime.fromisoformat(article["published"]) == NOW - timedelta(hours=1)
    assert (article["sport"], article["sport_from"], article["kind"]) == ("tennis", "model", "article")
    assert (article["url"], article["language"]) == (f"{site.url}/news/final", "en")
    assert site.visits[0].headers["User-Agent"].startswith("Sportsdesk/")


def test_atom_rdf_and_json_feed_with_relative_links(desk, site):
    for number, path in enumerate(("/base/deep/one", "/two", "/feeds/three")):
        site.publish(path, TENNIS[number])
    site["/feeds/atom"] = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/base/">
        <entry xml:base="deep/"><title>One</title><link href="one"/></entry></feed>"""
    site["/feeds/rdf"] = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://purl.org/rss/1.0/"><item><title>Two</title><link>../two</link></item></rdf:RDF>"""
    site["/feeds/json"] = json.dumps({"items": [{"id": 3, "url": "three", "title": "Three"}, None]})
    for name in ("atom", "rdf", "json"):
        desk.follow(f"{site.url}/feeds/{name}")
    desk.run("crawl")
    assert titles(desk) == {story["title"] for story in TENNIS[:3]}


def test_a_home_page_leads_to_its_feed_and_its_sitemap(desk, site):
    site["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/rss"></head></html>'
    site["/rss"] = rss([site.publish("/a", TENNIS[0])])
    site["/robots.txt"] = f"Sitemap: {site.url}/map.xml"
    site["/map.xml"] = sitemap([site.publish("/b", TENNIS[1])])
    assert "a page" in desk.run("sources", "add", site.url)
    desk.run("crawl")
    site["/rss"] = rss([site.publish("/c", TENNIS[2])])
    desk.run("crawl")
    assert titles(desk) == {story["title"] for story in TENNIS[:3]}


def test_a_section_does_not_label_the_whole_sites_feed(desk, site):
    head = '<html><head><link rel="alternate" type="application/rss+xml" href="/rss"></head></html>'
    site["/"] = site["/racquets/"] = head
    site["/rss"] = rss([site.publish("/racquets/a", TENNIS[0]), site.publish("/news/b", GOLF[0])])
    desk.follow(f"{site.url}/racquets/", sport="tennis")
    desk.run("crawl")
    assert titles(desk) == {TENNIS[0]["title"]}


def test_a_page_without_feeds_is_followed_one_step_down(desk, site):
    site["/"] = '<html><nav><a href="/sport/">Sport</a></nav>' + links_to([site.publish("/2026/a", TENNIS[0])])
    site["/sport/"] = '<html><a href="http://[bad">x</a><a href="/sport/more/">More</a>'
    site["/sport/"] += links_to([site.publish("/sport/2026/b", TENNIS[1])])
    site["/sport/more/"] = links_to([site.publish("/sport/2026/c", TENNIS[2])])
    desk.follow(site.url)
    desk.run("crawl")
    assert titles(desk) == {story["title"] for story in TENNIS[:2]}


def test_the_bytes_decide_whether_a_sitemap_is_packed(desk, site):
    site["/packed.xml"] = gzip.compress(sitemap([site.publish("/a", TENNIS[0])]).encode())
    site["/plain.xml.gz"] = Reply(
        sitemap([site.publish("/b", TENNIS[1])]), headers={"Content-Type": "application/gzip"}
    )
    site["/bomb.xml"] = gzip.compress(b"<urlset>" + b" " * 2**26, 1)
    for path in ("/packed.xml", "/plain.xml.gz", "/bomb.xml"):
        desk.follow(site.url + path)
    desk.run("crawl")
    assert len(titles(desk)) == 2
    assert "more than the limit" in desk.sources()[2]["detail"]


def test_an_index_is_read_newest_first_and_not_into_the_past(desk, site):
    parts = {
        "/old.xml": NOW - timedelta(days=4000),
        "/2014-03.xml": None,
        "/week.xml": NOW - timedelta(days=2),
        "/day.xml": NOW,
    }
    site["/index.xml"] = sitemap([{"link": site.url + path, "date": when} for path, when in parts.items()], index=True)
    site["/week.xml"] = sitemap([site.publish("/stale", TENNIS[0], hours_ago=500)])
    site["/day.xml"] = sitemap([site.publish("/fresh", TENNIS[1])])
    desk.follow(f"{site.url}/index.xml")
    desk.run("crawl")
    assert site.visited() == ["/robots.txt", "/index.xml", "/day.xml", "/week.xml", "/fresh"]
    assert "older than max_age_days" in desk.run("why", f"{site.url}/stale")


def test_patterns_cut_a_whole_site_down_to_its_sport(desk, site):
    paths = ("/sport/racquets/a", "/sport/racquets/video/b", "/money/c")
    site["/map.xml"] = sitemap([site.publish(path, story) for path, story in zip(paths, TENNIS, strict=False)])
    desk.run("sources", "add", f"{site.url}/map.xml", "--include", "/sport/*quets/", "--exclude", "/VIDEO/")
    desk.run("crawl")
    assert titles(desk) == {TENNIS[0]["title"]}
    assert "exclude pattern" in desk.run("why", site.url + paths[1])
    desk.run("sources", "edit", "1", "--exclude", "")
    desk.run("crawl")
    assert len(titles(desk)) == 2


def test_a_source_follows_a_permanent_move_only(desk, site):
    site["/gone"], site["/away"], site["/new"] = redirect("/new", 301), redirect("/other", 302), rss([])
    site["/other"] = rss([])
    desk.follow(f"{site.url}/gone")
    desk.follow(f"{site.url}/away")
    desk.run("crawl")
    assert [source["url"] for source in desk.sources()] == [f"{site.url}/new", f"{site.url}/away"]


def test_a_flaw_in_a_feed_costs_no_other_item(desk, site):
    items = [site.publish(f"/{number}", story) for number, story in enumerate(TENNIS[:3])]
    flawed = rss([items[0], {"link": "http://[bad", "title": "x"}, items[1] | {"title": "R@D \x0b"}, items[2]])
    site["/feed"] = flawed.replace("@", "&")
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert len(titles(desk)) == 3


def test_a_gap_is_flagged_and_filled_from_the_sitemap(desk, site):
    items = [site.publish(f"/news/{n}", story, hours_ago=20 - n) for n, story in enumerate(TENNIS[:6])]
    site["/robots.txt"], site["/news.xml"] = f"Sitemap: {site.url}/news.xml", sitemap(items)
    site["/feed"] = rss(items[:2])
    desk.follow(f"{site.url}/feed", sport="tennis")
    desk.run("crawl")
    site["/feed"] = rss(items[4:])
    desk.run("crawl")
    origins = {article["url"][-1]: article["sport_from"] == "section" for article in desk.export()}
    assert origins == {"0": True, "1": True, "2": False, "3": False, "4": True, "5": True}
    assert desk.sources()[0]["health"] == "gap"


def test_nothing_new_no_links_no_bodies_and_quiet_are_told_apart(desk, site):
    site["/well"] = rss([site.publish("/a", TENNIS[0])])
    site["/section/"] = "<html><body><div id=app></div></body></html>"
    site["/shells"] = rss([{"link": f"{site.url}/shell/{number}"} for number in range(5)])
    site["/quiet"] = rss([site.publish(f"/old/{n}", story, hours_ago=100 + n) for n, story in enumerate(GOLF[:4])])
    site["*"] = page("Loading", "")
    for path in ("/well", "/section/", "/shells", "/quiet"):
        desk.follow(site.url + path)
    desk.run("crawl")
    desk.run("crawl")
    found = desk.sources()
    assert [source["health"] for source in found] == ["ok", "no links", "no bodies", "quiet"]
    assert found[0]["detail"] == "Nothing new"
    assert "no bodies" in desk.run("sources", "list")


def test_what_is_over_the_cap_is_taken_by_the_next_crawl(desk, site):
    items = [site.publish(f"/{n}", story, hours_ago=n + 1) for n, story in enumerate(TENNIS[:3])]
    site["/feed"] = lambda visit: (
        Reply(status=304) if visit.headers["If-None-Match"] else Reply(rss(items), headers={"ETag": "1"})
    )
    desk.set(crawl={"max_pages_per_source": 2})
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert titles(desk) == {story["title"] for story in TENNIS[:2]}
    desk.run("crawl")
    assert len(titles(desk)) == 3


def test_a_source_that_is_down_is_still_added(desk):
    added = desk.attempt("sources", "add", "http://127.0.0.1:9/feed")
    assert (added.returncode, "tried again" in added.stderr) == (0, True)
    assert "No source could be reached" in desk.refusal("crawl")
    assert "not a web address" in desk.refusal("sources", "add", "file:///feed.xml")


def test_a_section_keeps_to_its_own_links_beside_a_wider_feed_a_stray_sitemap_and_a_sidebar(desk, site):
    own = [site.publish(f"/2026/{number}", story) for number, story in enumerate(TENNIS[:2])]
    other = site.publish("/2026/other", GOLF[0])
    site["/sport/rss"], site["/robots.txt"] = rss([*own, other]), f"Sitemap: {site.url}/map.xml"
    site["/map.xml"] = sitemap([{"link": f"{site.url}/sport/tennis/"}])
    head = '<html><head><link rel="alternate" type="application/rss+xml" href="/sport/rss"></head>'
    site["/sport/tennis/"] = f'{head}<body>{links_to(own)}<div class="most-read">{links_to([other])}</div>'
    desk.follow(f"{site.url}/sport/tennis/", sport="tennis")
    desk.run("crawl")
    assert titles(desk) == {story["title"] for story in TENNIS[:2]}


def test_a_retired_feed_does_not_become_the_home_page(desk, site):
    site["/"], site["/tennis.xml"] = links_to([site.publish("/2026/a", GOLF[0])]), redirect("/", 301)
    desk.follow(f"{site.url}/tennis.xml", sport="tennis")
    assert "home page" in desk.refusal("crawl")
    assert (desk.export(), desk.sources()[0]["url"]) == ([], f"{site.url}/tennis.xml")


def test_a_waiting_link_passes_to_another_source_that_lists_it(desk, site):
    site["/one"] = site["/two"] = rss([site.publish("/a", TENNIS[0])])
    whole, site["/a"] = site["/a"], Reply(status=503)
    desk.follow(f"{site.url}/one")
    desk.run("crawl")
    desk.run("sources", "remove", "1")
    desk.follow(f"{site.url}/two")
    site["/a"] = whole
    desk.run("crawl")
    assert [article["kind"] for article in desk.export()] == ["article"]


def test_the_parts_of_a_large_index_are_read_by_turns(desk, site):
    for team in range(30):
        site[f"/{team}.xml"] = sitemap([{"link": f"{site.url}/news/{team}"}])
    site["/index.xml"] = sitemap([{"link": f"{site.url}/{team}.xml"} for team in range(30)], index=True)
    desk.follow(f"{site.url}/index.xml")
    desk.run("crawl")
    desk.run("crawl")
    assert len(site.visited("/news/")) == 30


def test_a_section_named_by_its_query_takes_its_own_feed(desk, site):
    feeds = "".join(
        f'<link rel="alternate" type="application/rss+xml" href="/?feed=rss2{only}">' for only in ("", "&amp;cat=5")
    )
    site["/?cat=5"] = f'<html><head>{feeds}</head><body><a href="/?p=1">A</a><a href="/?p=1&share=x">B</a></body>'
    site["/?feed=rss2&cat=5"] = rss([site.publish("/?p=1", about("golf")[0])])
    desk.follow(f"{site.url}/?cat=5")
    desk.run("crawl")
    assert site.visited("?") == ["/?cat=5", "/?feed=rss2&cat=5", "/?p=1"]
