"""Which articles fit a model, which choose between models, and which report on them."""

from dataclasses import dataclass

import numpy as np

from classify.corpus import Corpus
from classify.settings import ENOUGH_TO_SPARE
from classify.words import Flags, Integers

FIT_SHARE, CHOOSE_SHARE = 0.7, 0.15
MANY = 3000


@dataclass(slots=True)
class Split:
    description: str
    folds: list[tuple[Integers, Integers]]  # rows to fit on, and rows held out from them
    choose: Flags
    report: Flags


def split(corpus: Corpus) -> Split:
    if len(corpus) >= ENOUGH_TO_SPARE and _is_dated(corpus):
        place = _place_in_class(corpus.labels, corpus.stories, corpus.published)
        held, report = place >= FIT_SHARE, place >= FIT_SHARE + CHOOSE_SHARE
        if set(corpus.labels[~held]) == set(corpus.labels):
            description = "by time within each sport: the oldest 70% fit, the next 15% choose, the newest 15% report"
            return Split(description, [(np.flatnonzero(~held), np.flatnonzero(held))], held & ~report, report)
    count = 3 if len(corpus) >= MANY else 5
    description = f"{count}-fold cross-validation, seeded, stratified and grouped by story"
    folds, everything = cross_validation(corpus.labels, corpus.stories, count), np.ones(len(corpus), bool)
    if len(corpus) < ENOUGH_TO_SPARE:
        return Split(f"{description}; the same answers choose and report", folds, everything, everything)
    choose = _place_in_class(corpus.labels, corpus.stories, _shuffled(len(corpus), seed=1)) < 1 / 3
    return Split(f"{description}; a third of the answers choose and the rest report", folds, choose, ~choose)


def cross_validation(labels: Integers, stories: Integers, count: int, seed: int = 0) -> list[tuple[Integers, Integers]]:
    fold = (_place_in_class(labels, stories, _shuffled(len(labels), seed)) * count).astype(int)
    return [(np.flatnonzero(fold != held), np.flatnonzero(fold == held)) for held in np.unique(fold)]


def by_publisher(corpus: Corpus, least: int, count: int) -> list[tuple[Integers, Integers]]:
    """Folds that each leave out whole publishers, and every copy of their stories."""
    sizes = np.bincount(corpus.publishers)
    large = [publisher for publisher in np.argsort(-sizes, kind="stable") if sizes[publisher] >= least]
    folds = []
    for start in range(min(count, len(large)) if len(large) > 1 else 0):
        held = np.isin(corpus.publishers, large[start::count])
        folds.append((np.flatnonzero(~np.isin(corpus.stories, corpus.stories[held])), np.flatnonzero(held)))
    return folds


def _is_dated(corpus: Corpus) -> bool:
    return bool(corpus.dated.mean() >= 0.8 and len(np.unique(corpus.published)) >= 10)


def _shuffled(count: int, seed: int) -> Integers:
    return np.random.default_rng(seed).permutation(count)


def _place_in_class(labels: Integers, stories: Integers, order_by: np.ndarray) -> np.ndarray:
    """From 0 to 1, how far through its class's stories each row's story comes."""
    order = np.argsort(order_by, kind="stable")
    _, first, story_of = np.unique(stories[order], return_index=True, return_inverse=True)
    place = np.zeros(len(first))
    for label in np.unique(labels):
        members = np.flatnonzero(labels[order][first] == label)
        place[members[np.argsort(first[members])]] = (np.arange(len(members)) + 0.5) / max(len(members), 1)
    return place[story_of][np.argsort(order)]
