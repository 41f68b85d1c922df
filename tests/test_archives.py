"""WARC files."""

import gzip

import brotli
import pytest

from tests.support.archives import records
from tests.support.product import until
from tests.support.site import NOW, page, sitemap
from tests.support.stories import about, made_up

PAGES = [(f"http://127.0.0.1/golf/{n}", page(**story, published=NOW)) for n, story in enumerate(about("golf")[:6])]


def test_an_archive_gives_the_articles_that_a_crawl_gives(desk, site, tmp_path):
    stories = {"/golf/a": about("golf")[0], "/news/b": about("tennis")[0], "/news/c": about("not_sport")[0]}
    site["/listing"] = "<html><body></body></html>"
    site["/map.xml"] = sitemap(
        [*(site.publish(path, story) for path, story in stories.items()), {"link": f"{site.url}/listing"}]
    )
    desk.follow(f"{site.url}/map.xml")
    desk.run("crawl")
    (tmp_path / "a.warc.gz").write_bytes(
        b"".join(records((site.url + path, site[path]) for path in (*stories, "/listing")))
    )
    whole, only_sport = type(desk)(tmp_path / "whole"), type(desk)(tmp_path / "sport")
    whole.run("import", tmp_path / "a.warc.gz")
    only_sport.run("import", "--only-sport", tmp_path / "a.warc.gz")

    def by_address(each):
        return {article["url"]: article | {"id": 0, "story": 0} for article in each.export()}

    assert by_address(whole) == by_address(desk)
    assert [article["sport"] for article in only_sport.export()] == ["golf", "tennis"]


@pytest.mark.parametrize("form", ["packed", "plain", "packed whole"])
def test_damaged_records_are_skipped_and_counted(desk, form):
    parts = list(records(PAGES, packed=form == "packed"))
    parts[1] = parts[1][:200] + b"\xff" * 60 + parts[1][260:] if form == "packed" else b"garbage" + parts[1][20:]
    parts[5] = parts[5][:-150]
    content = b"".join(parts)
    name = "a.warc" if form == "plain" else "a.warc.gz"
    (desk.folder / name).write_bytes(gzip.compress(content) if form == "packed whole" else content)
    assert "damaged records skipped: 2" in desk.run("import", name)
    assert [article["url"][-1] for article in desk.export()] == list("0234")


def test_a_killed_import_resumes_where_it_stopped(desk):
    pages = ((f"http://127.0.0.1/{n}", page(**made_up("golf", n), published=NOW)) for n in range(2500))
    (desk.folder / "a.warc.gz").write_bytes(b"".join(records(pages)))
    desk.run("export")
    with desk.start("import", "a.warc.gz") as process:
        until(lambda: desk.sql("select * from imports"))
        process.kill()
    [(before,)] = desk.sql("select count(*) from articles")
    assert f"added: {2500 - before:,};" in desk.run("import", "a.warc.gz")
    assert 0 < before < 2500
    assert desk.jobs("import") == ["interrupted", "done"]
    assert "already stored: 2" not in desk.sql("select message from jobs")[-1][0]


def test_captures_of_a_growing_page_are_one_article_however_they_were_sent(desk):
    texts = [story["text"] for story in about("golf")[:3]]
    early, late = page("Live", texts[0], NOW), page("As it happened", "\n\n".join(texts[::-1]), NOW)
    url = "http://127.0.0.1/live/final"
    captures = [
        *records([(url, early), (url, brotli.compress(late.encode()))], encoding="br"),
        *records([(url, early)]),
    ]
    (desk.folder / "a.warc.gz").write_bytes(b"".join(captures))
    assert "no articles" not in desk.run("import", "a.warc.gz")
    assert [article["title"] for article in desk.export()] == ["As it happened"]


def test_an_error_page_under_an_archives_name_is_refused(desk):
    (desk.folder / "a.warc.gz").write_text("<html>Access denied</html>")
    assert "not a web archive" in desk.refusal("import", "a.warc.gz")


def test_a_capture_keeps_a_known_date_and_replaces_no_other_story(desk):
    golf, tennis = about("golf")[0], about("tennis")[0]
    desk.load([golf | {"url": "http://127.0.0.1/a", "published": "2020-05-01"}, tennis | {"url": "http://127.0.0.1/b"}])
    longer = page(golf["title"], f"{golf['text']}\n\nShe will defend the title next year, she said.")
    other = page("Another", "\n\n".join(story["text"] for story in about("boxing")[:2]))
    captures = records([("http://127.0.0.1/a", longer), ("http://127.0.0.1/b", other)])
    (desk.folder / "a.warc.gz").write_bytes(b"".join(captures))
    desk.run("import", "a.warc.gz")
    grown, kept, added = desk.export()
    assert (grown["published"][:10], grown["text"].endswith("she said.")) == ("2020-05-01", True)
    assert (kept["text"], added["title"]) == (tennis["text"], "Another")
