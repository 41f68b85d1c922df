"""Floors on real articles and pages. They need the development data, which is not part of the project."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from protego import Protego

from crawler import opml
from crawler.documents import read_listing
from sportsdesk.decoding import decode
from tests.support.product import COMMAND

SHARED = Path(__file__).parents[2] / "shared"
WEB, TEXT = SHARED / "data/web", SHARED / "data/text"

pytestmark = pytest.mark.skipif(not (SHARED / "checks").is_dir(), reason="The development data is not here")


def check(script, *arguments):
    command = [sys.executable, "-B", SHARED / "checks" / script, *arguments]
    return subprocess.run(
        command, env=os.environ | {"SPORTSDESK": COMMAND}, capture_output=True, text=True, check=True
    ).stdout


def figures(printed, line):
    return [
        float(figure)
        for figure in re.findall(r"\d[\d.]*", re.search(rf"(?m)^{line}(.*)", printed)[1].replace("F1", ""))
    ]


def test_extraction():
    printed = check("crawl.py")
    floors = {"body F1": 0.955, "articles kept": 0.985, "listings refused": 0.85, "time right to the minute": 0.97}
    assert all(figures(printed, name)[0] >= floor for name, floor in floors.items()), printed


def test_accuracy_with_all_labels():
    printed = check("accuracy.py")
    assert figures(printed, "same publisher, later")[0] >= 0.988, printed
    assert max(figures(printed, name)[1] for name in ("other publishers", "headlines")) <= 0.3, printed
    for publisher in ("guardian-later", "bbc-2004", "india-today", "cnn-2015"):
        *_, sure, right = figures(printed, publisher)
        assert (sure >= 90, right >= 98.5) == (True, True), printed


@pytest.mark.parametrize("labels", ["30", "5", "0"])
def test_accuracy_with_few_labels(labels):
    printed = check("accuracy.py", labels)
    for name in ("same publisher, later", "other publishers"):
        f1, *share_of_stock_error = figures(printed, name)
        assert (f1 >= 0.97, max(share_of_stock_error, default=0) <= 0.3) == (True, True), printed


def test_german_headlines(desk):
    desk.set(classify={"language": "german"})
    desk.run("import", TEXT / "german-headlines.jsonl.gz")
    report = json.loads(desk.run("retrain", "--json"))
    assert report["f1"] >= 0.7


def test_real_feeds_and_sitemaps_give_their_items():
    for path in (*WEB.glob("feeds/*"), *WEB.glob("sitemaps/*")):
        content = path.read_bytes()
        listing = read_listing(content, "http://127.0.0.1/feed")
        found = listing.entries + listing.children
        uncommented = re.sub(rb"(?s)<!--.*?-->", b"", content)
        items = (
            json.loads(content)["items"]
            if path.suffix == ".json"
            else re.findall(rb"<(?:item|entry|sitemap)[\s>]|<url>\s*<loc", uncommented)
        )
        assert listing.kind == path.parent.name[:-1], path
        assert len(found) == (0 if "livescores" in path.name else len(items)), path  # its links are not addresses
        assert not [entry for entry in found if re.search("\ufffd|Ã[©£§¡]|&amp;|<p>", entry.title)], path


def test_real_robots_files_and_opml():
    for path in WEB.glob("robots/*"):
        text = path.read_bytes().decode("utf-8-sig", "replace")
        assert len(list(Protego.parse(text).sitemaps)) == len(re.findall(r"(?im)^\s*sitemap *: *\S", text)), path
    for path in WEB.glob("opml/*"):
        assert len(opml.read(decode(path.read_bytes()))) == path.read_bytes().count(b"xmlUrl")


def test_a_real_archive(desk):
    [archive] = WEB.glob("warc/*")
    assert b"WARC-Type: response" in gzip.decompress(archive.read_bytes())
    assert "damaged" not in desk.run("import", archive)
    assert len(desk.export()) == 1
