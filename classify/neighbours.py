"""k nearest neighbours, each voting with its similarity."""

from typing import Self

import numpy as np
from scipy import sparse

from classify.words import Floats, Integers

_ROWS_AT_ONCE = 500


class Neighbours:
    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, rows: sparse.csr_array, labels: Integers, sample_weight: Floats | None = None) -> Self:  # noqa: ARG002
        self._by_term = rows.T.tocsr()
        self.classes_, self._labels = np.unique(labels, return_inverse=True)
        return self

    def predict(self, rows: sparse.csr_array) -> Integers:
        starts = range(0, rows.shape[0], _ROWS_AT_ONCE)
        votes = [self._votes((rows[start : start + _ROWS_AT_ONCE] @ self._by_term).toarray()) for start in starts]
        predicted: Integers = self.classes_[np.concatenate(votes).argmax(axis=1)]
        return predicted

    def _votes(self, similarities: Floats) -> Floats:
        k = min(self.k, similarities.shape[1])
        nearest = np.argpartition(-similarities, k - 1, axis=1)[:, :k]
        votes = np.zeros((len(similarities), len(self.classes_)))
        np.add.at(
            votes,
            (np.arange(len(nearest))[:, None], self._labels[nearest]),
            np.take_along_axis(similarities, nearest, 1),
        )
        return votes
