"""The papers' experiments, through the command."""

import csv
import json
import random
import tomllib

import pytest

from sportsdesk.settings import Settings
from tests.support.product import until
from tests.support.stories import labelled, made_up


def posts(count=40, sports=("golf", "cricket", "boxing")):
    return [{"text": made_up(sport, n, 60)["text"], "label": f"<{sport}>"} for sport in sports for n in range(count)]


def study(desk, name, rows, *options):
    return json.loads(desk.run("study", name, desk.save("corpus.jsonl", rows), "--json", *options))


def test_a_sorted_csv_becomes_the_table_the_chart_and_a_listed_report(desk):
    with (desk.folder / "mine.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "class"), *((row["text"], row["label"]) for row in posts())])
    printed = desk.run("study", "reduction", "mine.csv")
    assert ("NN F" in printed, "SVM F" in printed, "<golf>" in printed) == (True, True, True)
    [folder] = desk.data.glob("studies/*")
    assert {path.suffix for path in folder.glob("nn-against-svm.*")} == {".csv", ".md", ".png", ".svg"}
    variants = json.loads((folder / "results.json").read_text())["variants"]
    assert len(variants) == 13
    assert min(variants["PCA then ICA, 300"][model]["f1"] for model in ("nn", "svm")) > 0.9
    with desk.running() as daemon:
        assert folder.name in daemon.get("/models").text
        report = daemon.get(f"/studies/{folder.name}").text
    assert ("&lt;golf&gt;" in report, "<golf>" in report, 'src="http' in report) == (True, False, False)


def test_shuffled_labels_score_at_chance(desk):
    rows = posts(100, ("golf", "cricket"))
    labels = random.Random(0).sample([row["label"] for row in rows], len(rows))
    rows = [row | {"label": label} for row, label in zip(rows, labels, strict=True)]
    scores = list(study(desk, "pairs", rows)["pairs"][0]["f1"].values())
    scores += [f1 for point in study(desk, "curves", rows)["features"] for f1 in point["f1"].values()]
    scores += [
        each[model]["f1"] for each in study(desk, "reduction", rows)["variants"].values() for model in ("nn", "svm")
    ]
    assert max(scores) < 0.63
    assert sum(scores) / len(scores) == pytest.approx(0.5, abs=0.06)


def test_pairs_drop_headers_and_are_seeded(desk):
    rows = [
        {
            "text": f"Newsgroups: {f'group{n % 2} topic{n % 2} list{n % 2} ' * 9}\n\n{made_up('golf', n)['text']}",
            "label": f"g{n % 2}",
        }
        for n in range(100)
    ]
    assert study(desk, "pairs", rows)["pairs"][0]["f1"]["svm"] > 0.7
    first, again = (study(desk, "pairs", rows, "--drop-headers", "--out", name)["pairs"][0] for name in "ab")
    assert first["f1"] == again["f1"]
    assert first["f1"]["svm"] < 0.63
    assert min(first["seconds"].values()) > 0


def test_an_interrupted_study_resumes(desk):
    rows = [{"text": made_up("golf", n)["text"], "label": f"c{n % 12}"} for n in range(1200)]
    with desk.start("study", "pairs", desk.save("corpus.jsonl", rows)) as process:
        [journal] = until(lambda: [path for path in desk.data.glob("studies/*/.finished*") if path.stat().st_size])
        process.kill()
    before = journal.read_text()
    assert len(study(desk, "pairs", rows)["pairs"]) == 66
    assert 0 < before.count("\n") < 66 == journal.read_text().count("\n")


def test_the_settings_study_reads_stored_labels_and_recommends_lines_that_load(desk):
    desk.load(labelled("golf", "tennis", "boxing", each=12))
    found = json.loads(desk.run("study", "settings", "--pair", "GOLF", "tennis", "--json"))
    assert {"ntn.lnc", "atc.atc"} <= {row["value"] for row in found["rankings"]["knn-weighting"]}
    assert Settings.model_validate(tomllib.loads(found["recommended"])).classify.serve == "svm-words"
    assert "not two of the classes" in desk.refusal("study", "curves", "--pair", "golf", "chess")


def test_near_copies_are_never_parted_between_training_and_test(desk):
    chance = random.Random(0)
    rows = [row | {"label": chance.choice("AB")} for row in posts(100, ("golf",))]
    [pair] = study(desk, "pairs", rows + [row | {"text": f"{row['text']} (Agency)"} for row in rows])["pairs"]
    assert max(pair["f1"].values()) < 0.7
