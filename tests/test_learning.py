"""Sorting, training, the gate and the sports, through the commands."""

import json
import random

import pytest

from tests.support.site import rss
from tests.support.stories import about, labelled, made_up

CORE = ("boxing", "cricket", "cycling", "football", "golf", "swimming", "tennis")
PADEL = "Padel pair lift the title. A late bandeja off the back glass won the tie-break on the second match point."


def retrain(desk, *options):
    return json.loads(desk.run("retrain", "--json", *options))


def sports(answers):
    return [answer["sport"] for answer in answers]


def test_the_vocabulary_sorts_before_any_training(desk):
    rows = labelled(*CORE, "rugby", "baseball", "other_sport", each=3)
    answers = desk.classify(*({"title": row["title"], "text": row["text"]} for row in rows))
    assert sum(answer["sport"] == row["label"] for answer, row in zip(answers, rows, strict=True)) >= 0.9 * len(rows)


def test_the_longest_phrase_wins_and_names_need_their_capitals(desk):
    answers = desk.classify(
        "A table tennis final", "The Celtics and the Knicks", "Pay the bills in the heat", "wickets"
    )
    assert sports(answers)[:2] == ["other_sport", "basketball"]
    assert answers[2]["sport"] in (None, "not_sport")
    assert (answers[3]["sport"], answers[3]["words"]) == ("cricket", ["wicket"])


@pytest.mark.parametrize("trained", [False, True])
def test_empty_text_nonsense_and_another_language_are_unsure(desk, trained):
    if trained:
        desk.load(labelled("tennis", "golf", "not_sport"))
        retrain(desk)
    chance = random.Random(0)
    nonsense = " ".join("".join(chance.choices("qwrtzxkjvaeo", k=6)) for _ in range(200))
    foreign = ("Djokovic gewinnt das Finale in Wimbledon und ist wieder die Nummer eins", "Джокович выиграл финал ATP")
    answers = desk.classify("", nonsense, *foreign)
    assert all(answer["unsure"] for answer in answers)
    assert answers[0]["sport"] is None


def test_a_retrain_scores_five_models_and_sorts_again(desk):
    desk.load([*labelled(*CORE), {"title": "Unlabelled", "text": about("rugby")[0]["text"]}])
    printed = desk.run("retrain")
    assert all(word in printed for word in ("nn", "svm-words", "knn", "nb", "without vocabulary", "cross-validation"))
    report = retrain(desk)
    assert list(report["models"]) == ["nn", "svm", "svm-words", "knn", "nb"]
    for score in report["models"].values():
        assert score["interval"][0] <= score["f1"] <= score["interval"][1]
        assert sum(sum(row.values()) for row in score["confusion"].values()) == score["count"] == 175
    assert report["models"][report["chosen"]]["f1"] > 0.85
    assert desk.sql("select distinct substr(sorter, 1, 2) from articles") == [("2:",)]
    assert desk.export()[-1]["sport"] == "rugby"  # which has no labels


def test_it_trains_what_it_can_and_says_what_the_rest_lack(desk):
    assert "there are none" in desk.refusal("retrain")
    desk.load(labelled("football", each=20))
    assert "football has 20" in desk.refusal("retrain")
    desk.load([*labelled("tennis", each=20), about("other_sport")[0] | {"label": "curling"}])
    report = retrain(desk)
    assert (report["labels"], report["too_few_labels"]["other_sport"]) == ({"football": 20, "tennis": 20}, 1)
    assert sports(desk.classify(about("cricket")[0], about("tennis")[22], about("football")[0])) == [
        "cricket",
        "tennis",
        "football",
    ]


@pytest.mark.parametrize("name", ["svm", "nn"])
def test_a_chosen_model_learns_sports_that_have_no_vocabulary_and_explains_itself(desk, name):
    desk.set(classify={"serve": name})
    rows = []
    for sport, word in (("alpha", "zorblat"), ("beta", "quindle")):
        desk.run("sports", "add", sport)
        rows += [
            {"text": f"{made_up('not_sport', word + str(n))['text']} {word} " * 2 + f"{word} " * 5, "label": sport}
            for n in range(30)
        ]
    desk.load(rows)
    assert retrain(desk)["name"] == name
    [answer] = desk.classify("The quindle met the quindle committee")
    assert (answer["sport"], answer["words"][0]) == ("beta", "quindle")


def test_dated_labels_split_by_time_and_report_on_other_publishers_and_tuning_is_remembered(desk):
    rows = [
        made_up(sport, n, 40)
        | {"label": sport, "published": f"2025-{1 + n % 12:02}-{1 + n % 28:02}", "publisher": f"p{n % 2}"}
        for sport, count in (("football", 600), ("golf", 60), ("swimming", 6))
        for n in range(count)
    ]
    desk.load(rows)
    desk.set(classify={"components": 20, "tune_minutes": 0.2})
    tuned = retrain(desk, "--tune")
    assert (tuned["split"].startswith("by time"), tuned["parameters"]["components"]) == (True, 20)
    assert tuned["models"]["svm"]["sports"]["swimming"]["interval"] is None
    assert tuned["other_publishers"]["count"] == 660
    desk.sql("update state set value = json_set(value, '$.svm_words_c', 3) where id = 'tuned'")
    assert retrain(desk)["parameters"] == tuned["parameters"] | {"svm_words_c": 3}


def test_a_clearly_worse_candidate_is_not_promoted(desk):
    def invented(sport, word, numbers, month):
        return [
            {
                "text": f"{word} {word} " + made_up("not_sport", f"{sport}{n}", 20)["text"],
                "label": sport,
                "published": f"2025-{month}-{1 + n % 28:02}",
            }
            for n in numbers
        ]

    desk.set(classify={"components": 20})
    desk.run("sports", "add", "alpha")
    desk.run("sports", "add", "beta")
    desk.load(invented("alpha", "zorblat", range(20), "01") + invented("beta", "quindle", range(20), "01"))
    assert retrain(desk)["promoted"]
    mislabelled = invented("alpha", "quindle", range(20, 250), "02") + invented("beta", "zorblat", range(20, 250), "02")
    desk.load(
        mislabelled
        + invented("alpha", "zorblat", range(250, 350), "03")
        + invented("beta", "quindle", range(250, 350), "03")
    )
    second = retrain(desk)
    assert (second["promoted"], "clearly worse" in second["verdict"]) == (False, True)
    assert sports(desk.classify("zorblat")) == ["alpha"]


def test_a_rollback_holds_until_it_is_lifted(desk):
    def served():
        return [
            run["id"] for run in json.loads(desk.run("models", "list", "--json"))["models"] if run["state"] == "served"
        ]

    desk.load(labelled("tennis", "golf"))
    retrain(desk)
    retrain(desk)
    desk.run("models", "use", "1")
    assert "rollback" in retrain(desk)["verdict"]
    assert served() == [1]
    desk.run("models", "use", "latest")
    assert served() == [3]
    assert "not among those kept" in desk.refusal("models", "use", "9")


def test_a_failed_retrain_changes_nothing(desk):
    desk.load(labelled("tennis", "golf"))
    before = desk.export()
    (desk.data / "models").write_text("a file where the folder belongs")
    desk.refusal("retrain")
    assert (desk.export(), desk.sql("select * from models"), desk.jobs("retrain")) == (before, [], ["failed"])


def test_a_new_sport_is_recognised_at_once(desk):
    desk.load([*labelled("tennis", "golf"), {"text": PADEL}])
    retrain(desk)
    desk.run("sports", "add", "padel", "--words", "bandeja, vibora")
    assert desk.export()[-1]["sport"] == "padel"
    assert sports(desk.classify(PADEL, about("tennis")[0])) == ["padel", "tennis"]
    (desk.data / "vocabulary.toml").write_text('[Golf]\nDecisive = "zorblat cup"', encoding="utf-16")
    assert sports(desk.classify("The Zorblat Cup")) == ["golf"]


@pytest.mark.parametrize(("words", "slip"), [('[golf]\ndecisiv = "x"', "decisiv"), ('[gofl]\nweak = "x"', "[gofl]")])
def test_a_slip_in_the_users_vocabulary_is_told_and_stops_no_crawl(desk, site, words, slip):
    site["/feed"] = rss([site.publish("/a", about("tennis")[0])])
    desk.follow(f"{site.url}/feed")
    (desk.data / "vocabulary.toml").write_text(words)
    assert slip in desk.attempt("crawl").stderr
    assert desk.export()[0]["sport"] == "tennis"
    assert slip in desk.attempt("status").stdout
    assert slip in desk.refusal("classify", "-", input="text")


def test_promoting_renaming_and_merging_keep_labels_and_old_names_stay_gone(desk):
    def counts():
        return dict(desk.sql("select sport, count(*) from articles group by 1"))

    desk.load([*labelled("tennis", "golf", "football", each=6), {"text": "The skip's last stone", "label": "Curling"}])
    retrain(desk)
    desk.run("sports", "add", "curling")
    desk.run("sports", "rename", "football", "Soccer")
    desk.run("sports", "merge", "golf", "tennis")
    assert counts() == {"soccer": 6, "tennis": 12, "curling": 1}
    assert sports(desk.classify(about("football")[0], about("golf")[0])) == ["soccer", "tennis"]
    assert not desk.sql("select 1 from articles where predicted in ('football', 'golf')")
    desk.run("sports", "add", "golf")
    assert counts()["golf"] == 6
    assert "sports merge" in desk.refusal("sports", "rename", "golf", "cricket")
    assert "soccer" in desk.run("sports", "list")


def test_german_is_learned_from_labels_alone(desk):
    words = {
        "tennis": "Aufschläge Tennisspielerin Satzgewinn Rückhand Turniersieg Weltranglisten",
        "football": "Torschützen Abstiegskampf Elfmeter Torhüter Spieltag Strafraum",
    }
    chance = random.Random(0)
    desk.set(classify={"language": "german"})
    desk.load(
        {"title": f"Die {' und der '.join(chance.sample(some.split(), 3))} am {n}. Tag", "label": sport}
        for sport, some in words.items()
        for n in range(20)
    )
    retrain(desk)
    answers = desk.classify(
        "Der Torschütze trifft im Strafraum", "Mit dem Aufschlag und der Rückhand", about("tennis")[0]
    )
    assert sports(answers)[:2] == ["football", "tennis"]
    assert [answer["unsure"] for answer in answers] == [False, False, True]


def test_a_renamed_sport_keeps_its_words_and_labels_through_later_changes(desk):
    desk.load(labelled("tennis", each=3))
    desk.run("sports", "add", "tennis", "zorblat")
    desk.run("sports", "rename", "tennis", "Racquets")
    desk.run("sports", "add", "tennis", "quindle")
    desk.run("sports", "merge", "racquets", "other_sport")
    desk.run("sports", "add", "racquets")
    assert {article["sport"] for article in desk.export()} == {"racquets"}
    assert "zorblat, quindle" in desk.run("sports", "list")
    desk.run("sports", "rename", "racquets", "Tennis")
    assert sports(desk.classify("zorblat", about("tennis")[0])) == ["tennis", "tennis"]
    assert "already names" in desk.refusal("sports", "add", "padel", "--name", "Golf")


def test_an_alias_becomes_a_sport_only_when_asked(desk):
    assert "another name for rugby" in desk.refusal("sports", "add", "Rugby league")
    desk.run("sports", "add", "Rugby league", "--split")
    desk.run("sports", "add", "Women's football")
    desk.load([{"title": "A try", "label": "Rugby League"}])
    assert desk.export()[0]["sport"] == "rugby_league"
    assert "Women's football" in desk.run("sports", "list")


def test_a_long_text_is_not_sorted_by_its_opening_alone(desk):
    desk.load(labelled("tennis", "golf"))
    retrain(desk)
    opening, rest = made_up("tennis", 1, 400)["text"][:1000], made_up("golf", 1, 1600)["text"]
    assert sports(desk.classify(f"{opening} {rest}")) == ["golf"]
