"""Files as people save them, in and out."""

import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pytest

from tests.support.site import NOW, page, rss
from tests.support.stories import about, labelled, made_up

HEADER = ["Headline", "BODY", "Category", "Date"]
ROWS = [
    ["Mbappé’s night", 'He said "yes"; twice,\nthen left.', "Soccer", "2025-03-14"],
    ["Pole again", "A quick lap.", "F1", "14 Mar 2025"],
]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def workbook():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Articles")
    for row in (["My articles"], [], HEADER, *([*row[:3], datetime(2025, 3, 14)] for row in ROWS)):
        sheet.append(row)
    book.save(out)
    return out.getvalue()


FILES = {
    "plain.csv": table([HEADER, *ROWS]).encode(),
    "excel.csv": table([["Articles, March"], [], HEADER, ROWS[0], ["", "", "", ""], ROWS[1]], ";").encode("cp1252"),
    "unicode.txt": table([HEADER, *ROWS], "\t").encode("utf-16"),
    "packed.tsv.gz": gzip.compress(table([HEADER, *ROWS], "\t").encode("utf-8-sig")),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, OBJECTS)).encode("utf-8-sig"),
    "list.json": json.dumps(OBJECTS, indent=2).encode(),
    "wrapped.json": json.dumps({"title": "Mine", "articles": OBJECTS}).encode(),
    "book.xlsx": workbook(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_articles_once(desk, name):
    (desk.folder / name).write_bytes(FILES[name])
    desk.run("import", name)
    assert "added: 0" in desk.run("import", name)
    assert [[a["title"], a["text"], a["sport"], a["published"][:10]] for a in desk.export()] == [
        [*ROWS[0][:2], "football", "2025-03-14"],
        [*ROWS[1][:2], "motorsport", "2025-03-14"],
    ]


def test_a_folder_for_each_class_with_texts_and_saved_pages(desk):
    story = about("golf")[0]
    for path, content in {
        "Tennis/1.txt": "A fine volley.",
        "golf/a.html": page(**story),
        "golf/.DS_Store": "\0",
    }.items():
        (desk.folder / "mine" / path).parent.mkdir(parents=True, exist_ok=True)
        (desk.folder / "mine" / path).write_text(content)
    desk.run("import", "mine")
    assert [(a["sport"], a["sport_from"], a["text"]) for a in desk.export()] == [
        ("tennis", "import", "A fine volley."),
        ("golf", "import", story["text"]),
    ]
    assert desk.rows("classify", "--json", "mine/golf/a.html")[0]["sport"] == "golf"


def test_other_column_names_are_asked_for_and_taken(desk):
    (desk.folder / "odd.csv").write_text("wording,kind of game\nA hat-trick of wickets,Cricket\n")
    assert "--text-column" in desk.refusal("import", "odd.csv")
    assert "did you mean 'wording'" in desk.refusal("import", "odd.csv", "--text-column", "wordng")
    desk.run("import", "odd.csv", "--text-column", "Wording", "--label-column", "kind of game")
    assert desk.export()[0]["sport_from"] == "import"


def test_unknown_labels_are_listed_and_can_be_mapped(desk):
    file = desk.save("rows.jsonl", [{"text": "Shares fell.", "label": "Markets"}])
    assert all(part in desk.refusal("import", file) for part in ("'Markets' (1)", "--map Markets=", "sports add"))
    assert "markets" not in desk.run("sports", "list")
    desk.run("import", file, "--map", "markets=not_sport")
    assert [(a["sport"], a["sport_from"]) for a in desk.export()] == [("not_sport", "import")]


def test_bad_rows_are_named_by_line_and_cost_no_others(desk):
    lines = [
        '{"text": "one \\ud800\\u0000"}',
        "{oops",
        '{"text": ""}',
        "[" * 100_000,
        '{"text": "' + "x" * 5_000_000 + '"}',
        '{"text": "two"}',
    ]
    (desk.folder / "rows.jsonl").write_text("\n".join(lines))
    complaint = desk.refusal("import", "rows.jsonl")
    assert [f"line {number}:" in complaint for number in range(1, 7)] == [False, True, True, True, True, False]
    (desk.folder / "rows.csv").write_text('title,text\nA,"two\nlines"\nB,one,too many\nC,fine\n')
    assert "line 4: it has 3 cells" in desk.refusal("import", "rows.csv")
    assert len(desk.export()) == 4


def test_an_ambiguous_date_is_not_guessed(desk):
    file = desk.save("rows.jsonl", [{"text": "A match.", "date": "01/02/2025"}])
    assert "--day-first" in desk.refusal("import", file)
    desk.run("import", file, "--day-first")
    assert [(a["published"][:10], a["published_estimated"]) for a in desk.export()] == [("2025-02-01", False)]


def test_one_address_on_many_texts_loses_none(desk):
    desk.load([story | {"url": "http://127.0.0.1/"} for story in about("golf")[:3]] * 2)
    assert len(desk.export()) == 3


def test_a_long_file_keeps_its_order_through_the_helpers(desk):
    rows = [
        made_up("not_sport", n, 400)
        | {"id": n, "title": ("golf, PGA, Ryder Cup; ", "cricket, ICC, wicket; ")[n % 2] * 9}
        for n in range(2500)
    ]
    answers = desk.rows("classify", "--json", desk.save("many.jsonl", rows))
    assert [(answer["id"], answer["sport"]) for answer in answers] == [
        (n, ("golf", "cricket")[n % 2]) for n in range(2500)
    ]
    desk.run("import", "many.jsonl")
    assert [(a["imported_id"], a["confidence"]) for a in desk.export()] == [
        (str(a["id"]), a["confidence"]) for a in answers
    ]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_imports_back_whole(desk, site, tmp_path, form):
    site["/feed"] = rss(
        [
            site.publish("/golf/a", about("golf")[0]),
            {"link": f"{site.url}/walled", "title": "Only a headline", "date": NOW},
        ]
    )
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    desk.load([*labelled("tennis", each=2), about("cricket")[0] | {"id": "mine"}, {"title": "=1+1", "text": "'@home"}])
    with desk.running() as daemon:
        daemon.put("/api/articles/3/correction", json={"sport": "boxing"})
    other = type(desk)(tmp_path / "other")
    (other.folder / f"all.{form}").write_text(desk.run("export", "--format", form))
    other.run("import", f"all.{form}")
    assert other.export() == desk.export()
    assert {a["sport_from"] for a in other.export()} == {"correction", "import", "section", "model", None}


def test_export_filters_and_formats(desk):
    rows = [
        row | {"published": f"2025-03-0{n}T23:00:00Z"} for n, row in enumerate(labelled("golf", "tennis", each=2), 1)
    ]
    desk.load([*rows, {"title": "=HYPERLINK(1)", "text": about("golf")[3]["text"]}])
    assert len(desk.export("--sport", "Golf")) == 3
    assert len(desk.export("--sport", "golf", "--sport-from", "model")) == 1
    assert [a["id"] for a in desk.export("--since", "2025-03-02", "--until", "2025-03-03")] == [2, 3]
    assert [line.split()[0] for line in desk.run("export", "--format", "fasttext").splitlines()] == [
        f"__label__{r['label']}" for r in rows
    ]
    assert list(csv.DictReader(io.StringIO(desk.run("export", "--format", "csv"))))[-1]["title"] == "'=HYPERLINK(1)"


def test_opml_folders_label_their_feeds_and_export_reads_back(desk, tmp_path):
    folders = "".join(
        f'<outline text="{name}"><outline text="R&D" xmlUrl="http://127.0.0.1:9/{n}?a=1&b=2"/></outline>'
        for n, name in enumerate(("SOCCER", "Hockey", "Blogs"))
    )
    (desk.folder / "mine.opml").write_bytes(
        f'<?xml version="1.0" encoding="UTF-16"?><opml><body>{folders}</body></opml>'.encode("utf-16")
    )
    assert "'hockey' can mean several" in desk.run("sources", "import", "mine.opml")
    other = type(desk)(tmp_path / "other")
    other.run("sources", "import", "-", input=desk.run("sources", "export"))
    for each in (desk, other):
        assert [(s["url"][-9:], s["sport"]) for s in each.sources()] == [
            ("0?a=1&b=2", "football"),
            ("1?a=1&b=2", None),
            ("2?a=1&b=2", None),
        ]


def test_the_starter_list_has_every_sport_from_three_publishers(desk):
    desk.run("sources", "starter")
    publishers = {}
    for source in desk.sources():
        publishers.setdefault(source["sport"], set()).add(source["title"].partition(":")[0])
    assert sum(len(each) >= 3 for each in publishers.values()) == 16  # fourteen sports, not_sport and the mixed ones


def test_headlines_that_share_an_address_or_recur_a_year_later_stay_apart(desk):
    desk.load([{"title": title, "url": "http://127.0.0.1/"} for title in ("One", "Two")])
    desk.load([{"title": "Cup draw", "date": f"{year}-05-20"} for year in (2024, 2025, 2025)])
    assert [article["title"] for article in desk.export()] == ["One", "Two", "Cup draw", "Cup draw"]


def test_a_correction_covers_its_story_and_outlasts_an_older_export(desk):
    desk.load(about("golf")[0] | {"url": f"http://127.0.0.{host}/a"} for host in (1, 2))
    with desk.running() as daemon:
        daemon.put("/api/articles/1/correction", json={"sport": "rugby"})
        older = desk.save("older.jsonl", desk.export())
        daemon.put("/api/articles/2/correction", json={"sport": "cycling"})
    assert "another label before: 2" in desk.run("import", older)
    assert [article["sport"] for article in desk.export()] == ["cycling", "cycling"]


def test_a_sport_that_was_changed_in_an_export_is_a_label(desk):
    desk.load([*about("golf")[:2], {"title": "Zorblat"}])
    kept, changed, unsure = desk.export()
    desk.load([kept, changed | {"sport": "Tennis"}, unsure | {"sport": "rugby"}])
    assert [(a["sport"], a["sport_from"]) for a in desk.export()] == [
        ("golf", "model"),
        ("tennis", "import"),
        ("rugby", "import"),
    ]


def test_quotation_marks_are_text_in_unquoted_tsv_and_a_stray_one_in_csv_names_every_line_it_costs(desk):
    titles = ['"Robbed", says coach', '"Never closed', "Plain", "Tall"]
    (desk.folder / "a.tsv").write_text("title\ttext\n" + "\tx\n".join(titles) + "\the is 6'11\"\n")
    desk.run("import", "a.tsv")
    (desk.folder / "b.csv").write_text('title,text\nOne,"never closed\nTwo,x\nThree,"y"\nFour,x\n')
    assert "b.csv, lines 2 to 4" in desk.refusal("import", "b.csv")
    assert [article["title"] for article in desk.export()] == [*titles, "Four"]


@pytest.mark.parametrize(
    ("name", "content", "stored"),
    [
        (
            "blog.csv",
            "title,body\nRoot&#8217;s ton,<p>One &amp; two</p><p>Three</p>",
            ["Root’s ton", "One & two\n\nThree"],
        ),
        ("story.txt", "A late winner\r\n\r\nIt came at last.", ["A late winner", "It came at last."]),
        ("train.txt", "__label__golf A putt.\n", ["", "A putt."]),
    ],
)
def test_other_programs_texts(desk, name, content, stored):
    (desk.folder / name).write_bytes(content.encode())
    assert f"labels read: {int(name == 'train.txt')}" in desk.run("import", name)
    assert [[article["title"], article["text"]] for article in desk.export()] == [stored]


def test_undated_imports_do_not_crowd_out_the_news(desk, site):
    site["/feed"] = rss([site.publish("/a", about("golf")[0])])
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    desk.load([{"title": "From the archive", "label": "golf"}])
    with desk.running() as daemon:
        assert "From the archive" not in daemon.get("/").text
        items = daemon.get("/feeds/golf.json").json()["items"]
    assert [item["title"] for item in items] == [about("golf")[0]["title"], "From the archive"]
    assert datetime.fromisoformat(desk.export()[1]["published"]) >= NOW
    other = type(desk)(desk.folder / "other")
    other.load(desk.export())
    assert (other.export(), len(other.export("--since", "2020-01-01"))) == (desk.export(), 1)
