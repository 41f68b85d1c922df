"""The arithmetic, against examples worked by hand and against the fitted estimators."""

from math import log, sqrt
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from classify import neighbours, reduction, scoring, selection, splits, vocabulary, weighting, words
from classify.corpus import Corpus
from classify.fitting import Fit
from classify.learners import SERVABLE
from classify.lexicon import Lexicon
from classify.model import Model
from classify.settings import Parameters
from classify.studies import contests, duel
from classify.terms import Terms
from classify.trials import DISPUTED_TRUST, Bench, usual_vocabulary_weight
from tests.support.stories import labelled, made_up

COUNTS = sparse.csr_array(np.array([[3, 1, 0], [0, 1, 0], [0, 0, 0], [0, 1, 2]], np.float32))


def corpus_of(rows):
    usual = {"label_from": "section", "labelled": 0, "published": 0, "estimated": True, "publisher": None}
    return Corpus.of((SimpleNamespace(**usual | {"id": n, "story": n} | row) for n, row in enumerate(rows)), "english")


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("rtn", [3 / 4 * log(4), 1 / 4 * log(4 / 3)]),
        ("ntn", [3 * log(4), log(4 / 3)]),
        ("bnn", [1, 1]),
        ("lnc", np.array([1 + log(3), 1]) / sqrt((1 + log(3)) ** 2 + 1)),
        ("atc", np.array([log(4), 2 / 3 * log(4 / 3)]) / sqrt(log(4) ** 2 + (2 / 3 * log(4 / 3)) ** 2)),
    ],
)
def test_smart_weights(scheme, expected):
    weights = weighting.weigh(COUNTS, scheme, weighting.inverse_frequencies(COUNTS)).toarray()
    assert weights[0] == pytest.approx([*expected, 0], rel=1e-5)
    assert not weights[2].any()


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("chi-square", [1, 0, 1 / 3]), ("information-gain", [1, 0, 0.3113]), ("mutual-information", [1, 0, 1])],
)
def test_selection_measures(measure, expected):
    present = sparse.csr_array(np.array([[1, 1, 1], [5, 0, 0], [0, 1, 0], [0, 0, 0]], np.float32))
    assert selection.scores(present, np.array([0, 0, 1, 1]), measure) == pytest.approx(expected, abs=1e-4)


def test_neighbours_vote_with_their_similarity():
    similarities, labels = np.array([[0.9, 0.4, 0.4, 0.3]]), np.array([0, 1, 1, 1])
    assert [neighbours.vote(similarities, labels, k)[0] for k in (1, 3, 49)] == [0, 0, 1]


def test_f_measures():
    truth, answers = np.repeat([0, 1], [10, 5]), np.repeat([0, 1], [6, 9])
    score = scoring.score(truth, answers, ["a", "b"])
    assert (score.sports["a"].precision, score.sports["a"].recall, score.sports["a"].f1) == (1, 0.6, 0.75)
    assert score.f1 == pytest.approx((0.75 + 10 / 14) / 2, abs=1e-4)
    assert duel.macro_f1(truth, answers) == pytest.approx(2 * (7 / 9) * 0.8 / (7 / 9 + 0.8))


def test_intervals_narrow_with_more_articles_and_never_vanish():
    few, many = (scoring.score(np.repeat([0, 1], n), np.repeat([0, 1], n), "ab").sports["a"].interval for n in (5, 500))
    assert few[0] < 0.9 < many[0] < 1


def test_victory_points_need_a_significant_lead():
    base = np.linspace(0.8, 0.9, 10)
    wobble = np.tile([0.02, -0.02], 5)
    assert contests.victory_points(np.array([base + 0.1 + wobble / 4, base + wobble, base, base])) == [3, 0, 0, 0]


def test_pca_centres_and_ica_only_rotates():
    rows = sparse.csr_array(np.random.default_rng(0).random((200, 12), np.float32))
    white, independent = (reduction.project(rows, 6, method)(rows) for method in ("whitened", "ica"))
    assert white.mean(axis=0) == pytest.approx(0, abs=1e-4)
    assert np.cov(white.T) == pytest.approx(np.eye(6), abs=0.02)
    assert independent @ independent.T == pytest.approx(white @ white.T, abs=1e-2)


@pytest.mark.parametrize("classes", [("golf", "tennis"), ("boxing", "cricket", "cycling")])
def test_a_saved_model_answers_as_its_estimator_does(tmp_path, classes):
    corpus = corpus_of(labelled(*classes) + [row | {"label": classes[0]} for row in labelled("football", "swimming")])
    trained, held = np.arange(25 * len(classes)), np.arange(25 * len(classes), len(corpus))
    fit = Fit(corpus, trained, Parameters())
    for name in SERVABLE:
        fit.model(name).save(tmp_path / "model.npz")
        model = Model.load(tmp_path / "model.npz")
        answers = model.margins(model.features(corpus.passages.take(held))).argmax(axis=1)
        assert answers.tolist() == fit.predict(name, corpus.counts[held]).tolist()
        assert len(set(answers)) > 1
    assert "midfield" not in model.terms  # only the held-out articles have it


def test_words_are_stemmed_and_stop_words_dropped():
    terms = Terms.for_language("english")
    counts = terms.count(words.Reader().read([("The bowler’s bowling", "O'Neill bowled; Ødegaard didn't")]))
    assert dict(zip(terms.columns, counts.toarray()[0], strict=True)) == {
        "bowler": 1,
        "bowl": 2,
        "neill": 1,
        "odegaard": 1,
        "didn": 1,
    }


@given(st.text(max_size=60))
def test_the_reader_gives_exactly_the_tokenizers_words(text):
    passages = words.Reader().read([("", text)])
    assert [passages.words[number] for number in passages.numbers if number] == words.split(text)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 25)), min_size=1, max_size=60))
def test_folds_hold_each_row_once_and_never_part_a_story(rows):
    labels, stories = np.array(rows).T
    folds = splits.cross_validation(labels, stories, 5)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(rows)))
    assert all(not set(stories[fitted]) & set(stories[held]) for fitted, held in folds)


def test_the_split_by_time_fits_on_the_past_and_never_parts_a_story():
    rows = [
        made_up(sport, n, 20) | {"label": sport, "published": n, "estimated": False, "story": 1000 * number + n % 299}
        for number, sport in enumerate(("golf", "tennis"))
        for n in range(300)
    ]
    corpus = corpus_of(rows)
    split = splits.split(corpus)
    [(fitted, held)] = split.folds
    assert not set(corpus.stories[fitted]) & set(corpus.stories[held])
    assert sorted(corpus.published[fitted])[-3] < corpus.published[split.choose].min()
    assert corpus.published[split.choose].max() < corpus.published[split.report].min()


def test_a_plainly_wrong_section_label_counts_for_little():
    subjects = vocabulary.bundled()
    lexicon = Lexicon(subjects, {subject.id: subject.under or subject.id for subject in subjects.values()})
    wrong = labelled("cricket", each=1)[0] | {"label": "golf"}
    trust = Bench(corpus_of([*labelled("golf", "tennis"), wrong, wrong | {"label_from": "correction"}]), lexicon).trust
    assert (trust[0], trust[-2], trust[-1]) == (1, DISPUTED_TRUST, 3)
    assert usual_vocabulary_weight(100) > usual_vocabulary_weight(10_000)
