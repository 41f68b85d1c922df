"""Pages, feeds, addresses and dates, with small inputs of our own and seeded random ones."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import addresses, dates, opml
from crawler.documents import read_listing
from crawler.failures import FetchError
from crawler.pages import read_article
from sportsdesk import sketches
from tests.support.site import NOW, page, rss, sitemap
from tests.support.stories import about

STORY = about("cricket")[0]
URL = "http://127.0.0.1/news/story"


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle"} | fields)}</script>'


def test_a_page_gives_every_field_and_none_of_its_furniture():
    head = linked_data(
        headline="Mbappé &amp; co",
        datePublished="2025-07-01T14:30:00+02:00",
        author=[{"name": "By Ann Lee"}, "Bo Ek"],
        keywords="Wexcombe, Cups",
        isAccessibleForFree=False,
    )
    furniture = (
        '<div class="share-bar"><p>Share this with a friend.</p></div><p><a href="/x">Read another story</a></p>'
    )
    html = page("Mbappé & co", STORY["text"], head=head + '<meta property="og:image" content="/lead.jpg">')
    draft = read_article(
        html.replace("</article>", f"{furniture}</article>").encode("cp1252"), URL, "text/html; charset=windows-1252"
    )
    assert (draft.title, draft.text, draft.authors) == ("Mbappé & co", STORY["text"], ["Ann Lee", "Bo Ek"])
    assert draft.published.isoformat() == "2025-07-01T14:30:00+02:00"
    assert (draft.image, draft.tags, draft.language) == ("http://127.0.0.1/lead.jpg", ["Wexcombe", "Cups"], "en")


TEASERS = "".join(
    f'<h2><a href="/{n}">{s["title"]}</a></h2><p>{s["text"][:150]}.</p>' for n, s in enumerate(about("golf"))
)


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (page("Title", STORY["text"][:150] + "\n\nSubscribe now to continue reading.", NOW), "paywall"),
        (
            page("Privacy", "We use cookies to give you the best experience. Accept all cookies to go on. " * 3),
            "consent",
        ),
        ("<html><body><div id=root></div><p>Please enable JavaScript to view this site.</p>", "JavaScript"),
        (f"<html><body><main><h1>Golf</h1>{TEASERS}</main></body></html>", "listing"),
        ("", "no article text"),
    ],
    ids=["paywall", "consent", "shell", "listing", "empty"],
)
def test_what_is_no_article_is_refused_with_its_reason(html, reason):
    with pytest.raises(FetchError, match=reason):
        read_article(html.encode(), URL, "text/html")


def test_a_whole_story_with_a_plea_at_its_foot_is_an_article():
    text = f"{STORY['text']}\n\n{about('cricket')[1]['text']}\n\nSubscribe today to read more like this."
    assert read_article(page("Title", text, NOW).encode(), URL).text.startswith(STORY["text"])


def test_videos_and_live_blogs_are_marked():
    video = page("Clip", "", NOW, head='<meta property="og:description" content="Watch the catch.">')
    clip = read_article(video.encode(), "http://127.0.0.1/video/clip")
    assert (clip.kind, clip.text) == ("video", "Watch the catch.")
    live = page("Live", STORY["text"], head=linked_data(**{"@type": "LiveBlogPosting"}))
    assert read_article(live.encode(), URL).kind == "live"


def test_a_bare_ampersand_in_a_sitemap_keeps_its_address():
    content = sitemap([{"link": f"{URL}?a=1@b=2"}, {"link": f"{URL}?c=3"}]).replace("@", "&")
    assert [entry.url for entry in read_listing(content.encode(), URL).entries] == [f"{URL}?a=1&b=2", f"{URL}?c=3"]


def test_a_sitemap_cannot_read_a_local_file(tmp_path):
    (tmp_path / "secret").write_text("secret")
    entity = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    listing = read_listing(f"{entity}<urlset><url><loc>{URL}/&x;</loc></url></urlset>".encode(), URL)
    assert listing.kind == "sitemap"
    assert "secret" not in repr(listing)


ITEMS = [{"link": f"{URL}/{number}", "title": "A & B", "date": NOW} for number in range(3)]
DOCUMENTS = [
    rss(ITEMS),
    sitemap(ITEMS),
    json.dumps({"items": [{"url": URL, "tags": ["a"]}]}),
    page("T", STORY["text"], NOW),
]


@given(st.sampled_from(DOCUMENTS), st.integers(0, 600), st.integers(0, 20), st.binary(max_size=8))
def test_a_damaged_document_is_read_or_refused(document, at, cut, noise):
    damaged = document.encode()[:at] + noise + document.encode()[at + cut :]
    with suppress(FetchError):
        assert all(addresses.resolve("", entry.url) for entry in read_listing(damaged, URL).entries)
    with suppress(FetchError):
        assert len(read_article(damaged, URL).text) >= 100


@given(st.text("ab/?&=#%[]:@. é", max_size=20))
def test_resolving_is_stable_and_tracking_never_changes_a_key(reference):
    if (url := addresses.web_address(reference, URL)) and not url.endswith(" ") and "/." not in url:
        assert addresses.key(addresses.resolve("", url)) == addresses.key(url)
        tracked = addresses.resolve("", url + ("&" if "?" in url else "?") + "utm_campaign=x#top")
        assert addresses.key(tracked) == addresses.key(url)


ZONES = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))


@given(st.datetimes(datetime(1995, 1, 1), datetime(2025, 1, 1), timezones=ZONES))
def test_a_date_reads_back_in_each_spelling(when):
    when = when.replace(microsecond=0)
    for text in (
        when.isoformat(),
        format_datetime(when),
        when.strftime("%B %d, %Y %H:%M:%S GMT%z"),
        int(when.timestamp()) * 1000 if when.year > 2001 else when,
    ):
        assert dates.parse(text) == when


def test_a_feed_may_write_its_dates_in_its_own_language():
    [entry] = read_listing(rss([{"link": URL, "date": "Seg, 24 Set 2018 19:42:40 -0300"}]).encode(), URL).entries
    assert entry.published.isoformat() == "2018-09-24T19:42:40-03:00"


@given(st.text("0123456789 :/-+.TZJanGMT", max_size=30))
def test_any_text_is_a_date_or_none(text):
    when = dates.plausible(dates.parse(text))
    assert when is None or dates.timestamp(when) < datetime.now(UTC).timestamp() + 86400


@given(
    st.lists(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12), min_size=1, max_size=4)
)
def test_opml_reads_back(titles):
    written = [opml.Subscription(f"{URL}?a={n}&b=1", title, ["Tennis"]) for n, title in enumerate(titles)]
    assert opml.read(opml.write(written).decode()) == written


@given(st.integers(0, 24), st.integers(0, 24), st.floats(0.8, 1))
def test_a_trimmed_copy_is_like_its_story_and_no_other(one, other, share):
    text, other_text = (about("tennis")[number]["text"] for number in (one, other))
    copy = sketches.sketch("", text[: max(int(len(text) * share), 401)].upper())
    assert (sketches.likeness(copy, sketches.sketch("", other_text)) >= sketches.SAME_STORY) == (one == other)


def test_bad_character_references_cost_no_item():
    content = rss([{"link": URL, "title": "Goal @55357;@56832;@99999999;"}]).replace("@", "&#")
    assert read_listing(content.encode(), URL).entries[0].title == "Goal 😀"


def test_a_plain_page_keeps_its_headline_its_times_in_prose_and_its_short_story():
    text = "Two days are for members only. The club last won on {}, and will sign up two players to continue the run."
    when = '<time datetime="2019-05-04">4 May</time>'
    html = f"""<html><head><title>Rovers 2 - 1 United</title></head><body><header>
        <h1>The Wexcombe Rovers Supporters Club</h1></header><div><p>{text.format(when)}</p></div></body></html>"""
    draft = read_article(html.encode(), URL)
    assert (draft.title, draft.text, draft.published) == ("Rovers 2 - 1 United", text.format("4 May"), None)


def test_an_error_notice_is_no_article():
    with pytest.raises(FetchError, match="error notice"):
        read_article(page("Sorry", "This content is not available in your region. " * 4).encode(), URL)


@pytest.mark.parametrize("name", ["elementor-widget", "subscriber-only", "commentary-item"])
def test_a_story_in_blocks_with_names_like_furniture_is_whole(name):
    parts = [part for story in about("cricket")[:4] for part in story["text"].split("\n\n")]
    blocks = [f'<div class="{name}"><p>{part}</p></div>' for part in parts]
    blocks.insert(2, "<figure><table><tr><td>Wexcombe</td><td>214</td></tr></table></figure>")
    text = read_article(page("Title", "@", NOW).replace("<p>@</p>", "".join(blocks)).encode(), URL).text
    assert all(part in text for part in (*parts, "214"))


@pytest.mark.parametrize(
    "sentence",
    [
        "He scored late to keep Reading in the play-off places.",
        "The floodlights at the ground are undergoing maintenance.",
        "Supporters can log in to RoversTV to access live commentary.",
    ],
)
def test_a_short_report_with_the_words_of_a_wall_is_an_article(sentence):
    text = f"{sentence}\n\n{STORY['text'][:200]}."
    assert read_article(page("Title", text, NOW).encode(), URL).text == text


def test_a_teaser_above_a_subscription_box_is_a_paywall():
    box = '<div class="subscribe-box">Subscribe to read on.</div></article>'
    with pytest.raises(FetchError, match="paywall"):
        read_article(page("Title", STORY["text"][:300], NOW).replace("</article>", box).encode(), URL)


def test_a_byte_order_mark_outranks_the_header():
    content = page("Mbappé", STORY["text"]).encode("utf-8-sig")
    assert read_article(content, URL, "text/html; charset=ISO-8859-1").title == "Mbappé"


def test_eastern_time_follows_the_season():
    offsets = [dates.parse(f"4 {month} 2025 19:30 ET").isoformat()[-6:] for month in ("Jan", "Jul")]
    assert offsets == ["-05:00", "-04:00"]
