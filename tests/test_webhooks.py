"""Stories and alerts sent to other services."""

import hashlib
import hmac
import json
import time

import pytest

from tests.support.product import until
from tests.support.site import Reply, rss
from tests.support.stories import about

TENNIS = about("tennis")


@pytest.fixture
def receiver(sites):
    site = sites(host="127.0.0.3")
    site["*"] = "ok"
    return site


def received(receiver, path):
    return [json.loads(visit.body) for visit in receiver.visits if visit.path == path]


def subscribe(daemon, url, follow, form="json"):
    daemon.submit("/webhooks", url=url, follow=follow, format=form)


def test_each_story_is_sent_once_in_each_format_and_imports_send_nothing(desk, sites, receiver):
    site, copier = sites(), sites(host="127.0.0.2")
    story = TENNIS[0] | {"title": "<!channel> @everyone [win](x) & more"}
    site["/feed"] = rss([site.publish("/a", story, 0), site.publish("/b", about("golf")[0], 0)])
    copier["/feed"] = rss([copier.publish("/a", story, 0)])
    with desk.running() as daemon:
        for form in ("json", "slack", "discord"):
            subscribe(daemon, f"{receiver.url}/{form}", "sport:tennis", form)
        desk.load(TENNIS[5:8])
        for each in (site, copier):
            desk.follow(f"{each.url}/feed")
            desk.run("crawl")
            until(lambda: len(receiver.visits) >= 3)
        desk.run("sports", "add", "padel")
        time.sleep(2.5)
    [signed], [slack], [discord] = (received(receiver, f"/{form}") for form in ("json", "slack", "discord"))
    assert (signed["event"], signed["articles"][0]["title"]) == ("story", story["title"])
    assert slack["text"] == f"<{site.url}/a|&lt;!channel&gt; @everyone [win](x) &amp; more>"
    assert (discord["allowed_mentions"], r"\@everyone \[win\]" in discord["content"]) == ({"parse": []}, True)
    visit, [(secret,)] = (
        next(v for v in receiver.visits if v.path == "/json"),
        desk.sql("select secret from webhooks limit 1"),
    )
    signature = hmac.new(
        secret.encode(), f"{visit.headers['X-Sportsdesk-Timestamp']}.".encode() + visit.body, hashlib.sha256
    )
    assert visit.headers["X-Sportsdesk-Signature"] == f"sha256={signature.hexdigest()}"


def test_a_failed_delivery_shows_its_error_and_a_catch_up_is_one_digest(desk, site, receiver):
    receiver["*"] = Reply(status=500)
    site["/feed"] = rss([site.publish(f"/tennis/{n}", story) for n, story in enumerate(TENNIS[:9])])
    with desk.running() as daemon:
        subscribe(daemon, f"{receiver.url}/hook", "all")
        desk.follow(f"{site.url}/feed")
        until(lambda: "(500)" in daemon.get("/webhooks").text)
    receiver["*"], receiver.visits = "ok", []
    with desk.running() as daemon:
        until(lambda: "Last sent" in daemon.get("/webhooks").text)
    [digest] = received(receiver, "/hook")
    assert (digest["event"], len(digest["articles"])) == ("digest", 9)


def test_send_test_works_and_a_private_address_is_refused(desk, site, receiver):
    desk.set(crawl={"allow_networks": ["127.0.0.3/32"]})
    with desk.running() as daemon:
        subscribe(daemon, f"{receiver.url}/hook", "all")
        subscribe(daemon, f"{site.url}/hook", "all")
        assert "was delivered" in daemon.submit("/webhooks/1", action="test").text
        assert "private address" in daemon.submit("/webhooks/2", action="test").text
    assert (received(receiver, "/hook")[0]["event"], site.visits) == ("test", [])


def test_a_quiet_source_and_a_dropping_live_score_are_each_announced_once(desk, site, receiver):
    site["/feed"] = rss([site.publish(f"/{n}", story, hours_ago=100 + n) for n, story in enumerate(TENNIS[:4])])
    desk.load({"text": f"Report {number}", "label": "golf"} for number in range(200))
    with desk.running() as daemon:
        subscribe(daemon, f"{receiver.url}/hook", "alerts")
        desk.follow(f"{site.url}/feed")
        until(lambda: received(receiver, "/hook"))
        desk.sql(
            """update articles set first_seen = first_seen - iif(id <= 100, 864000, 0),
               first_predicted = iif(id > 170, 'tennis', 'golf') where id <= 200"""
        )
        until(lambda: received(receiver, "/hook")[1:])
        assert "live score has dropped" in daemon.get("/").text
    quiet, dropped = (alert["text"] for alert in received(receiver, "/hook"))
    assert ("Nothing new for 4 days" in quiet, "Nothing new" in dropped, "70%" in dropped) == (True, False, True)
