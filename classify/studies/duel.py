"""One fold of a one-against-one task, as Colas and Brazdil ran it."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import sklearn
from scipy import sparse
from sklearn.svm import SVC

from classify import neighbours, scoring, selection, weighting
from classify.learners import LEARNERS
from classify.settings import Parameters
from classify.studies.material import Material
from classify.words import Floats, Integers

Shared = TypeVar("Shared")

FOLDS = 10
CLASSIFIERS = ("svm", "knn", "nb")
SMO_STEPS = 2_000_000  # with few features the classes overlap, and a large C can keep SMO going for hours
_COMMON = 0.03  # terms in more than this share of the documents are multiplied faster as a dense matrix


@dataclass(frozen=True, slots=True)
class Setting:
    """The defaults are the paper's, but for the weighting, which is the service's."""

    classifier: str
    weighting: str = Parameters().weighting
    k: int = 49
    c: float = 200
    tolerance: float = 0.1
    kernel: str = "linear"


def macro_f1(truth: Integers, answers: Integers) -> float:
    """The paper's: the harmonic mean of mean precision and mean recall."""
    precision, recall, _ = (
        figures.mean() for figures in scoring.precision_recall_f1(scoring.confusion(truth, answers, 2))
    )
    return float(2 * precision * recall / (precision + recall or 1))


class Duel:
    """Work that settings have in common is done once, and charged in full to each setting that uses it."""

    def __init__(self, material: Material, train: Integers, test: Integers, features: int | None = None) -> None:
        began = time.process_time()
        self._labels, self._truth = material.labels[train], material.labels[test]
        counts = material.counts[train]
        seen = np.flatnonzero(weighting.document_frequencies(counts))
        if features:
            seen = np.sort(seen[selection.ranked(counts[:, seen], self._labels, "information-gain")[:features]])
        seen = seen if len(seen) else np.zeros(1, int)
        self._counts = {"train": counts[:, seen], "test": material.counts[test][:, seen]}
        self._idf = weighting.inverse_frequencies(self._counts["train"])
        counting = material.counting_seconds[train].sum() + material.counting_seconds[test].sum()
        self._preparation = time.process_time() - began + float(counting)
        self._kept: dict[Hashable, tuple[Any, float]] = {}
        self._saved = 0.0

    def run(self, setting: Setting) -> tuple[float, float]:
        """Macro F1, and the processor seconds of counting, weighting, training and testing."""
        began, self._saved = time.process_time(), 0.0
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            answers = {"svm": self._svm, "knn": self._knn, "nb": self._bayes}[setting.classifier](setting)
        return macro_f1(self._truth, answers), self._preparation + self._saved + time.process_time() - began

    def _bayes(self, _: Setting) -> Integers:
        bayes = LEARNERS["nb"].build(Parameters(), len(self._labels)).fit(self._counts["train"], self._labels)
        answers: Integers = bayes.predict(self._counts["test"])
        return answers

    def _knn(self, setting: Setting) -> Integers:
        return neighbours.vote(self._similarities(setting.weighting), self._labels, setting.k)

    def _svm(self, setting: Setting) -> Integers:
        if len(set(self._labels)) < 2:
            return np.full(len(self._truth), self._labels[0])
        scheme = setting.weighting.partition(".")[0]
        kernel = KERNELS[setting.kernel]
        gram = self._shared(("gram", scheme), lambda: _gram(self._weights("train", scheme)))
        svm = SVC(kernel="precomputed", C=setting.c, tol=setting.tolerance, max_iter=SMO_STEPS)
        answers: Integers = svm.fit(kernel(gram), self._labels).predict(kernel(self._similarities(setting.weighting)))
        return answers

    def _similarities(self, schemes: str) -> Floats:
        training, test = schemes.split(".")
        if len(self._kept) > 40:
            self._kept = {key: kept for key, kept in self._kept.items() if not isinstance(key, str)}
        similarities: Floats = self._shared(
            schemes, lambda: (self._weights("test", test) @ self._weights("train", training).T).toarray()
        )
        return similarities

    def _weights(self, part: str, scheme: str) -> sparse.csr_array:
        return weighting.weigh(self._counts[part], scheme, self._idf)

    def _shared(self, key: Hashable, work_out: Callable[[], Shared]) -> Shared:
        if key in self._kept:
            self._saved += self._kept[key][1]
        else:
            began = time.process_time()
            self._kept[key] = work_out(), time.process_time() - began
        shared: Shared = self._kept[key][0]
        return shared


# From the dot products of vectors of unit length.
KERNELS: dict[str, Callable[[Floats], Floats]] = {
    "linear": lambda products: products,
    "polynomial": lambda products: (products + 1) ** 2,
    "rbf": lambda products: np.exp(2 * products - 2),
}


def _gram(rows: sparse.csr_array) -> Floats:
    common = weighting.document_frequencies(rows) > _COMMON * rows.shape[0]
    dense, rare = rows[:, np.flatnonzero(common)].toarray(), rows[:, np.flatnonzero(~common)]
    gram: Floats = ((rare @ rare.T).toarray() + dense @ dense.T).astype(np.float64)
    return gram
