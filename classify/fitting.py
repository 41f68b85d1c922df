"""Fit the models on some rows of a corpus. Terms, idf, selection, PCA and ICA see those rows and no others."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from classify import reduction, selection, weighting
from classify.corpus import Corpus
from classify.errors import ClassifyError
from classify.learners import LEARNERS
from classify.model import Layer, Model
from classify.settings import Parameters
from classify.terms import NO_TERM
from classify.words import Floats, Integers

ROWS_TO_DROP_RARE_TERMS = 1000
ROWS_FOR_OPENINGS = 800  # with fewer, learning from headlines and leads does more harm than good
OPENING_WEIGHT = 0.3
PCA_ROWS = 2400  # drawn evenly from the classes, so that the largest does not take every component


class Fit:
    def __init__(self, corpus: Corpus, rows: Integers, parameters: Parameters, trust: Floats | None = None) -> None:
        """`trust` weighs each label of the corpus."""
        self._corpus, self._rows, self._parameters = corpus, rows, parameters
        self._trust = np.ones(len(rows)) if trust is None else trust[rows]
        self._labels = corpus.labels[rows]
        self._training_scheme, self._test_scheme = parameters.weighting.split(".")
        frequencies = weighting.document_frequencies(corpus.counts[rows])
        self._kept = np.flatnonzero(frequencies >= (2 if len(rows) >= ROWS_TO_DROP_RARE_TERMS else 1))
        if len(self._kept) < 2 or len(np.unique(self._labels)) < 2:
            raise ClassifyError("The labelled articles are too alike to learn from; add more varied ones.")
        self._counts = corpus.counts[rows][:, self._kept]
        self._idf = weighting.inverse_frequencies(self._counts)
        self._estimators: dict[str, Any] = {}

    def features(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Other rows of the corpus, as a model of this fit reads them."""
        return weighting.weigh(counts[:, self._kept], self._test_scheme, self._idf)

    def reduce(self, features: sparse.csr_array) -> Floats:
        return self._projection(features[:, self._selected])

    def predict(self, name: str, counts: sparse.csr_array) -> Integers:
        """The estimator's own answers, with no help from the vocabulary."""
        reads = LEARNERS[name].reads
        rows = counts[:, self._kept] if reads == "counts" else self.features(counts)
        predicted: Integers = self.estimator(name).predict(self.reduce(rows) if reads == "reduced" else rows)
        return predicted

    def estimator(self, name: str) -> Any:
        if name not in self._estimators:
            learner = LEARNERS[name]
            if not learner.layers:
                rows, labels, weights = self._counts if learner.reads == "counts" else self._weights, self._labels, None
            else:
                rows, labels, weights = self._lessons(self._even_sample(learner.most_articles))
                rows = self.reduce(rows) if learner.reads == "reduced" else rows
            self._estimators[name] = learner.build(self._parameters, len(labels)).fit(
                rows, labels, sample_weight=weights
            )
        return self._estimators[name]

    def model(self, name: str) -> Model:
        """The estimator as plain matrices, with PCA and ICA folded into the first."""
        learner, estimator = LEARNERS[name], self.estimator(name)
        assert learner.layers
        layers = learner.layers(estimator)
        if layers[-1][0].shape[1] == 1:  # two classes share one output
            layers[-1] = (layers[-1][0] * [-1, 1], layers[-1][1] * [-1, 1])
        reduced = learner.reads == "reduced"
        if reduced:
            matrix, offset = layers[0]
            layers[0] = (self._projection.matrix @ matrix, self._projection.offset @ matrix + offset)
        terms = list(self._corpus.terms.columns)
        renumbered = np.full(len(terms) + 1, NO_TERM, np.int32)  # the last is where NO_TERM points
        renumbered[self._kept] = np.arange(len(self._kept))
        # A word that was too rare to keep would be stemmed to nothing anyway.
        met = self._corpus.terms.columns_of_words.items()
        seen = {word: column for word, column in met if column == NO_TERM or renumbered[column] != NO_TERM}
        model = Model(
            name=name,
            classes=[self._corpus.classes[label] for label in estimator.classes_],
            language=self._corpus.language,
            weighting=self._test_scheme,
            terms=[terms[column] for column in self._kept],
            words=list(seen),
            word_columns=renumbered[list(seen.values())],
            idf=self._idf,
            inputs=self._selected if reduced else np.arange(len(self._kept)),
            layers=[_compact(layer) for layer in layers],
        )
        model.layers[-1] = _compact(model.layers[-1], 2 / self._typical_lead(model))
        return model

    @cached_property
    def _weights(self) -> sparse.csr_array:
        return weighting.weigh(self._counts, self._training_scheme, self._idf)

    @cached_property
    def _selected(self) -> Integers:
        ranked = selection.ranked(self._counts, self._labels, self._parameters.selection)
        return np.sort(ranked[: self._parameters.features])

    @cached_property
    def _projection(self) -> reduction.Projection:
        rows = self._weights[self._even_sample(PCA_ROWS)][:, self._selected]
        return reduction.project(rows, self._parameters.components)

    def _lessons(self, chosen: Integers) -> tuple[sparse.csr_array, Integers, Floats]:
        """Each article whole, then as its headline and as its lead, weighted so that every class counts the same."""
        labels, views, shares = self._labels[chosen], [self._weights[chosen]], [1.0]
        if len(self._rows) >= ROWS_FOR_OPENINGS:
            for counts in (self._corpus.headline_counts, self._corpus.lead_counts):
                views.append(
                    weighting.weigh(counts[self._rows[chosen]][:, self._kept], self._training_scheme, self._idf)
                )
                shares.append(OPENING_WEIGHT)
        weights = self._trust[chosen] / np.bincount(labels)[labels]
        weights = np.outer(shares, weights / weights.mean()).ravel().astype(np.float32)
        return sparse.vstack(views, format="csr"), np.tile(labels, len(views)), weights

    def _even_sample(self, size: int) -> Integers:
        """Up to so many rows, drawn from each class in turn."""
        order = np.random.default_rng(0).permutation(len(self._labels))
        turn = np.empty(len(order))
        for label in np.unique(self._labels):
            members = order[self._labels[order] == label]
            turn[members] = np.arange(len(members))
        return np.sort(np.argsort(turn, kind="stable")[:size])

    def _typical_lead(self, model: Model) -> float:
        sample = self._even_sample(PCA_ROWS)
        margins = model.margins(weighting.weigh(self._counts[sample], self._test_scheme, self._idf))
        own = margins[np.arange(len(sample)), np.searchsorted(np.unique(self._labels), self._labels[sample])]
        return max(float(np.mean(own - (margins.sum(axis=1) - own) / (margins.shape[1] - 1))), 0.2)


def _compact(layer: Layer, scale: float = 1) -> Layer:
    return np.ascontiguousarray(layer[0] * scale, np.float32), (layer[1] * scale).astype(np.float32)
