"""What the models answer for articles that they were not fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from classify import blending, scoring
from classify.corpus import Corpus
from classify.fitting import Fit
from classify.learners import LEARNERS
from classify.lexicon import Lexicon
from classify.settings import Parameters
from classify.words import Flags, Floats, Integers

CORRECTION_TRUST = 3
DISPUTED_TRUST = 0.1
SHARPNESS = 2.6  # where validation says little
SHARPNESS_PRIOR = 10  # the squared log of a departure from it costs as much as this many nats
LEANS = (0.05, 0.1, 0.15, 0.2)
WORTH_LEANING, ENOUGH_TO_LEAN = 0.015, 200  # in macro F1, and in articles for choosing


class Bench:
    """A corpus with what the vocabulary makes of it. Answers are numbered as the lexicon's classes."""

    def __init__(self, corpus: Corpus, lexicon: Lexicon) -> None:
        self.corpus, self.lexicon = corpus, lexicon
        self.renumber = np.array([lexicon.classes.index(sport) for sport in corpus.classes])
        self.truth = self.renumber[corpus.labels]
        self.log_sizes = np.log(np.bincount(corpus.labels) / len(corpus))
        views = corpus.passages, corpus.headlines
        self.evidence = np.stack([lexicon.evidence(view)[0] for view in views])
        self.lengths = np.stack([view.lengths for view in views])

    @cached_property
    def trust(self) -> Floats:
        """A section label counts for little where the vocabulary is certain of another sport, as a rule rightly."""
        shares = blending.by_vocabulary(self.evidence[0])
        disputed = (shares[np.arange(len(shares)), self.truth] < 0.005) & (self.corpus.origins == "section")
        rate = np.bincount(self.truth, disputed) / np.maximum(np.bincount(self.truth), 1)
        disputed &= rate[self.truth] < 0.3
        return np.where(self.corpus.origins == "correction", CORRECTION_TRUST, np.where(disputed, DISPUTED_TRUST, 1.0))

    def fit(self, rows: Integers, parameters: Parameters) -> Fit:
        return Fit(self.corpus, rows, parameters, self.trust)


@dataclass(slots=True)
class Blend:
    vocabulary_weight: float
    sharpness: float = SHARPNESS
    lean: float = 0  # towards the larger classes: this times the log of a class's size is added to its margin


class Trial:
    """One servable model's held-out margins, for whole articles and for their headlines."""

    def __init__(self, bench: Bench, name: str) -> None:
        self._bench, self.name = bench, name
        self._margins = np.full((2, len(bench.corpus), len(bench.corpus.classes)), -3, np.float32)
        self.blend = Blend(usual_vocabulary_weight(len(bench.corpus)))

    def sit(self, fit: Fit, held: Integers) -> None:
        corpus, model = self._bench.corpus, fit.model(self.name)
        columns = [corpus.classes.index(sport) for sport in model.classes]
        for margins, counts in zip(self._margins, (corpus.counts, corpus.headline_counts), strict=True):
            margins[held[:, None], columns] = model.margins(fit.features(counts[held]))

    def settle_blend(self, rows: Flags) -> None:
        """Trust the vocabulary less where that clearly helps, as in another language, then calibrate."""
        usual = self.blend.vocabulary_weight
        truth = np.tile(self._bench.truth[rows], 2)
        errors = {
            weight: int((self._both_views(rows, Blend(weight)).argmax(axis=1) != truth).sum())
            for weight in (usual, usual / 2, usual / 4, 0)
        }
        weight = next(weight for weight, count in errors.items() if count <= 1.5 * min(errors.values()) + 3)
        blend = self._leaning(rows, Blend(weight))

        def surprise(sharpness: float) -> float:
            right = self._both_views(rows, replace(blend, sharpness=sharpness))[np.arange(len(truth)), truth]
            return float(-np.log(right + 1e-3).sum() + SHARPNESS_PRIOR * np.log(sharpness / SHARPNESS) ** 2)

        self.blend = replace(blend, sharpness=float(min(SHARPNESS * 2.0 ** np.linspace(-3, 2, 26), key=surprise)))

    def answers(self, rows: Flags, *, headlines: bool = False) -> Integers:
        answers: Integers = self._shares(int(headlines), rows, self.blend).argmax(axis=1)
        return answers

    def unaided_answers(self, rows: Flags) -> Integers:
        answers: Integers = self._bench.renumber[self._margins[0, rows].argmax(axis=1)]
        return answers

    def merit(self, rows: Flags) -> float:
        """Macro F1 on articles and on headlines, equally, since every feed item is first sorted by its headline."""
        return self._merit_of(rows, self.blend)

    def _merit_of(self, rows: Flags, blend: Blend) -> float:
        answers = (self._shares(view, rows, blend).argmax(axis=1) for view in (0, 1))
        return sum(scoring.macro_f1(self._bench.truth[rows], each) for each in answers) / 2

    def _leaning(self, rows: Flags, even: Blend) -> Blend:
        """Even odds carry over best to publishers with another mix of sports, so they go only for a clear gain."""
        if rows.sum() < ENOUGH_TO_LEAN:
            return even
        merits = {lean: self._merit_of(rows, replace(even, lean=lean)) for lean in LEANS}
        best = max(merits, key=merits.__getitem__)
        return replace(even, lean=best) if merits[best] - self._merit_of(rows, even) >= WORTH_LEANING else even

    def _both_views(self, rows: Flags, blend: Blend) -> Floats:
        return np.concatenate([self._shares(view, rows, blend) for view in (0, 1)])

    def _shares(self, view: int, rows: Flags, blend: Blend) -> Floats:
        bench, evidence = self._bench, self._bench.evidence[view, rows]
        margins = self._margins[view, rows] + blend.lean * bench.log_sizes
        sharpness = blending.for_lengths(blend.sharpness, bench.lengths[view, rows])
        classes, weight = bench.corpus.classes, blend.vocabulary_weight
        return blending.blend(bench.lexicon, evidence, classes, margins, weight, sharpness)


def usual_vocabulary_weight(labels: int) -> float:
    """1.6 with a hundred labels, 1 with ten thousand."""
    return float((10_000 / labels) ** 0.1)


def sit_all(
    bench: Bench, names: Iterable[str], folds: Iterable[tuple[Integers, Integers]], parameters: Parameters
) -> dict[str, Trial]:
    trials = {name: Trial(bench, name) for name in names if LEARNERS[name].layers}
    for fitted, held in folds:
        fit = bench.fit(fitted, parameters)
        for trial in trials.values():
            trial.sit(fit, held)
    return trials
