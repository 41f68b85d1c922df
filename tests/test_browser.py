"""The dashboard in a real browser."""

import re

from playwright.sync_api import expect

from tests.support.product import until
from tests.support.site import rss
from tests.support.stories import about, labelled


def test_the_demo_shows_sorted_articles_and_five_f_measures(desk, page):
    with desk.running("demo") as daemon:
        until(lambda: daemon.get("/api/models").json()["served"], 60)
        page.goto(daemon.url)
        expect(page.get_by_text("their F-measures prove nothing")).to_be_visible()
        expect(page.locator("section", has=page.get_by_role("heading", name="Cricket")).locator("li")).to_have_count(4)
        expect(page.get_by_text(re.compile("Touchline, Evening|Gazette, Touchline")).first).to_be_visible()
        page.get_by_role("link", name="Models").click()
        expect(
            page.get_by_role("row", name="Macro F1").first.get_by_text(re.compile(r"^\s*[01]\.\d{3}"))
        ).to_have_count(5)
        expect(page.get_by_role("img", name="F-measure by sport")).to_be_visible()
        assert {article["sport_from"] for article in daemon.articles(limit=500)} >= {"section", "model"}
        page.set_viewport_size({"width": 360, "height": 700})
        for path in ("/", "/models", "/sources", "/activity", "/articles/1", "/search?q=final", "/review", "/webhooks"):
            page.goto(daemon.url + path)
            assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
    assert not (desk.data / "sportsdesk.db").exists()


def test_reading_searching_and_correcting(desk, page):
    story = about("golf")[0]
    desk.load([story | {"published": "2025-03-14T20:00:00Z", "url": "http://127.0.0.1/a"}, *about("tennis")[:2]])
    with desk.running() as daemon:
        page.goto(daemon.url)
        page.keyboard.press("/")
        page.keyboard.type("lindqvist\n")
        expect(page.locator("mark").first).to_have_text("Lindqvist")
        expect(page.locator("time")).to_have_text("15 Mar 2025")  # in Tokyo
        page.get_by_role("link", name=story["title"]).click()
        expect(page.get_by_role("link", name="Read it at")).to_have_attribute("href", "http://127.0.0.1/a")
        expect(page.locator(".words")).to_contain_text("putt")
        page.get_by_role("button", name="Rugby").click()
        expect(page.get_by_text("A correction says")).to_be_visible()
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("heading", name="Why Golf")).to_be_visible()


def test_review_takes_one_key_an_article(desk, page):
    desk.load([{"title": "Zorblat quindles"}, {"title": "Quindle zorblats"}])
    with desk.running() as daemon:
        page.goto(f"{daemon.url}/review")
        for key, shown in (("g", "Filed under Golf"), ("z", "2 to go"), ("x", "1 to go"), ("t", "Nothing to review")):
            with page.expect_navigation():
                page.keyboard.press(key)
            expect(page.get_by_text(shown)).to_be_visible()
    assert [article["sport"] for article in desk.export("--sport-from", "correction")] == ["tennis"]


def test_adding_a_source_retraining_and_rolling_back(desk, site, page):
    desk.load(labelled("golf", "cricket"))
    desk.run("retrain")
    site["/feed"] = rss([site.publish("/a", about("boxing")[0])])
    with desk.running() as daemon:
        page.goto(f"{daemon.url}/sources")
        page.get_by_label("A feed, sitemap").fill(f"{site.url}/feed")
        page.get_by_role("button", name="Add source").click()
        until(lambda: daemon.articles(sport="boxing"))
        page.get_by_role("button", name="Pause").click()
        expect(page.get_by_text("paused")).to_be_visible()
        page.get_by_role("link", name="Models").click()
        page.get_by_role("button", name="Retrain now").click()
        expect(page.get_by_text("Model 2 (")).to_be_visible()
        page.get_by_role("link", name="Models").click()
        page.get_by_role("button", name="Roll back").first.click()
        expect(page.get_by_text("Model 1, served")).to_be_visible()
        until(lambda: desk.sql("select distinct substr(sorter, 1, 2) from articles") == [("1:",)])


def test_a_topic_is_previewed_while_it_is_typed_and_a_sport_is_added(desk, page):
    desk.load(about("golf"))
    with desk.running() as daemon:
        page.goto(f"{daemon.url}/topics/new")
        page.get_by_label("Title").fill("Maja")
        page.get_by_label("Names and aliases").fill("Lindqvist")
        expect(page.locator("#preview")).to_contain_text(about("golf")[0]["title"])
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("heading", name="Maja")).to_be_visible()
        page.get_by_role("link", name="Sports", exact=True).click()
        page.get_by_placeholder("Padel", exact=True).fill("Padel")
        page.get_by_role("button", name="Add sport").click()
        page.get_by_role("link", name="Classify a text").click()
        page.get_by_label("A headline").fill("A padel final")
        page.get_by_role("button", name="Classify").click()
        expect(page.get_by_role("heading", name="Padel")).to_be_visible()
