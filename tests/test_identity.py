"""What counts as one article, one story and one label."""

from datetime import UTC, datetime, timedelta

from tests.support.site import NOW, Reply, page, redirect, rss, sitemap
from tests.support.stories import about

TENNIS, FOOTBALL = about("tennis"), about("football")


def crawl(desk, site, items, path="/feed", **choices):
    site[path] = rss(items)
    desk.follow(site.url + path, **choices)
    desk.run("crawl")
    return desk.export()


def test_tracking_makes_no_second_article_but_an_id_does(desk, site):
    item = site.publish("/a", TENNIS[0])
    spellings = [item | {"link": item["link"] + end} for end in ("?utm_source=x", "", "?at_medium=RSS", "#0")]
    found = crawl(desk, site, [*spellings, site.publish("/s?id=1", TENNIS[1]), site.publish("/s?id=2", TENNIS[2])])
    assert sorted(article["url"].removeprefix(site.url) for article in found) == ["/a", "/s?id=1", "/s?id=2"]
    assert site.visited("/a") == ["/a"]


def test_an_edited_headline_guid_or_slug_is_the_same_article(desk, site):
    item = site.publish("/old-slug", TENNIS[0], guid="story-1")
    [first] = crawl(desk, site, [item])
    desk.load([{"url": first["url"], "title": first["title"], "label": "golf"}])
    site["/new-slug"] = site["/old-slug"]
    for edit in ({"title": "Second thoughts"}, {"guid": "story-2"}, {"link": f"{site.url}/new-slug", "title": "Third"}):
        item |= edit
        [article] = crawl(desk, site, [item])
        assert (article["id"], article["title"], article["url"]) == (first["id"], item["title"], item["link"])
        assert (article["sport"], article["text"]) == ("golf", TENNIS[0]["text"])


def test_a_new_slug_without_a_guid_is_known_by_its_text_and_time(desk, site):
    [first] = crawl(desk, site, [site.publish("/old-slug", TENNIS[0])], sport="golf")
    [article] = crawl(desk, site, [site.publish("/new-slug", TENNIS[0] | {"title": "A better headline"})])
    assert (article["id"], article["title"], article["sport"]) == (first["id"], "A better headline", "golf")


def test_a_feed_that_uses_a_guid_again_loses_nothing(desk, site):
    crawl(desk, site, [site.publish("/a", TENNIS[0], guid="top-story")])
    found = crawl(desk, site, [site.publish("/b", TENNIS[1], hours_ago=0.5, guid="top-story")])
    assert [article["text"] for article in found] == [TENNIS[0]["text"], TENNIS[1]["text"]]


def test_two_links_that_redirect_to_one_page_are_one_article(desk, site):
    site.publish("/tennis/a", TENNIS[0])
    site["/r/1"] = site["/r/2"] = redirect("/tennis/a")
    [article] = crawl(desk, site, [{"link": f"{site.url}/r/{n}", "title": f"Title {n}"} for n in (1, 2)])
    assert (article["url"], article["sport_from"]) == (f"{site.url}/tennis/a", "section")


def test_an_agency_story_is_one_story_and_a_second_report_is_another(desk, sites):
    story = FOOTBALL[0]
    sentences = story["text"].replace("\n\n", " ").split(". ")
    copies = [
        story,
        story | {"title": "Own headline"},
        story | {"text": story["text"] + "\n\nReporting by the agency."},
    ]
    retold = {"title": story["title"], "text": ". ".join(" ".join(sorted(each.split())) for each in sentences) + "."}
    for number, version in enumerate([*copies, retold], 1):
        site = sites(host=f"127.0.0.{number}")
        site["/feed"] = rss([site.publish("/a", version)])
        desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    stories = [article["story"] for article in sorted(desk.export(), key=lambda article: article["url"])]
    assert stories[0] == stories[1] == stories[2] != stories[3]


def test_a_canonical_address_on_another_site_replaces_nothing(desk, sites):
    victim, thief = sites(), sites(host="127.0.0.2")
    thief["/x"] = page("Stolen", TENNIS[1]["text"], NOW, head=f'<link rel="canonical" href="{victim.url}/a">')
    crawl(desk, thief, [{"link": f"{thief.url}/x"}])
    found = crawl(desk, victim, [victim.publish("/a", TENNIS[0])])
    assert {article["url"]: article["title"] for article in found} == {
        f"{thief.url}/x": "Stolen",
        f"{victim.url}/a": TENNIS[0]["title"],
    }


def test_a_wall_leaves_the_headline_and_summary_and_the_reason(desk, site):
    site["*"] = page("Before you go on", "We and our partners use cookies to store and access information. " * 4)
    items = [
        {"link": f"{site.url}/{n}", "title": f"Title {n}", "description": text}
        for n, text in enumerate(("A line.", "null"))
    ]
    found = sorted(crawl(desk, site, items), key=lambda article: article["url"])
    assert [(a["kind"], a["title"], a["text"]) for a in found] == [
        ("summary", "Title 0", "A line."),
        ("summary", "Title 1", ""),
    ]
    assert "consent wall" in desk.run("why", f"{site.url}/0")


def test_dates_give_the_right_instant_or_an_estimate(desk, site):
    desk.set(crawl={"max_age_days": 0})
    site["*"] = Reply(status=403)
    dates = [f"Tue, 01 Jul 2025 {time}" for time in ("13:00:00 BST", "14:00:00 CEST", "22:00:00 AEST")]
    dates += ["Thu, 01 Jan 2099 00:00:00 GMT", None]
    found = crawl(
        desk, site, [{"link": f"{site.url}/{n}", "title": str(n), "date": date} for n, date in enumerate(dates)]
    )
    found.sort(key=lambda article: article["title"])
    times = [datetime.fromisoformat(article["published"]) for article in found]
    assert times[:3] == [datetime(2025, 7, 1, 12, tzinfo=UTC)] * 3
    assert found[2]["published"].endswith("+10:00")
    assert all(NOW - timedelta(seconds=1) <= time <= datetime.now(UTC) for time in times[3:])
    assert [article["published_estimated"] for article in found] == [False] * 3 + [True] * 2


def test_sections_label_only_without_doubt(desk, site):
    cases = {
        "/sport/golf/a": ({}, "golf"),
        "/formula-1/b": ({}, "motorsport"),
        "/curling/c": ({}, "other_sport"),
        "/news/d": ({"category": "Rugby Union"}, "rugby"),
        "/golf-ball-hail/e": ({}, None),
        "/football/f": ({}, None),
        "/business/g": ({}, None),
        "/golf/h": ({"category": "Cricket"}, None),
    }
    items = [site.publish(path, story, **cases[path][0]) for path, story in zip(cases, TENNIS, strict=False)]

    def labels(found):
        return {a["url"].removeprefix(site.url): a["sport"] if a["sport_from"] == "section" else None for a in found}

    expected = {path: label for path, (_, label) in cases.items()}
    assert labels(crawl(desk, site, items)) == expected
    assert "disagree" in desk.run("why", f"{site.url}/golf/h")
    desk.run("sources", "edit", "1", "--means", "football=american_football")
    assert labels(desk.export()) == expected | {"/football/f": "american_football"}


def test_changing_a_sources_sport_withdraws_what_it_said(desk, site):
    item = site.publish("/a", TENNIS[0])
    site["/map.xml"] = sitemap([item])
    desk.follow(f"{site.url}/map.xml", sport="golf")
    [article] = crawl(desk, site, [item], sport="cricket")
    assert (article["sport"], article["sport_from"]) == ("tennis", "model")
    desk.run("sources", "edit", "1", "--sport", "")
    assert desk.export()[0]["sport"] == "cricket"
    why = desk.run("why", item["link"])
    assert all(part in why for part in ("was found on", "says cricket", "The model says tennis"))
    assert "No source has listed" in desk.run("why", f"{site.url}/unheard-of")


def test_items_that_lead_to_the_home_page_keep_their_headlines(desk, site):
    stories = about("golf")[:3]
    site["/"], site["*"] = page("Welcome", about("tennis")[0]["text"]), redirect("/")
    site["/feed"] = rss([{"link": f"{site.url}/{n}", "title": story["title"]} for n, story in enumerate(stories)])
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    assert [(a["title"], a["kind"]) for a in desk.export()] == [(story["title"], "summary") for story in stories]


def test_a_guid_that_is_used_again_days_later_is_another_article(desk, site):
    desk.follow(f"{site.url}/feed")
    for story, rival, hours_ago in zip(about("golf"), ("Town", "City"), (72, 1), strict=False):
        news = story | {"title": f"Team news: Rovers against {rival}"}
        site["/feed"] = rss([site.publish(f"/{rival}", news, hours_ago, guid="0")])
        desk.run("crawl")
    assert [article["text"] for article in desk.export()] == [story["text"] for story in about("golf")[:2]]


def test_an_undated_light_version_and_its_page_are_one_article(desk, site):
    story = about("golf")[0]
    site["/a/amp"] = page(**story)
    desk.follow(f"{site.url}/feed")
    for item in ({"link": f"{site.url}/a/amp"}, site.publish("/a", story)):
        site["/feed"] = rss([item])
        desk.run("crawl")
    assert [(a["url"], a["published_estimated"]) for a in desk.export()] == [(f"{site.url}/a", False)]
