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
        self._labels = labels
        return self

    def predict(self, rows: sparse.csr_array) -> Integers:
        parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, rows.shape[0], _ROWS_AT_ONCE))
        return np.concatenate([vote((part @ self._by_term).toarray(), self._labels, self.k) for part in parts])


def vote(similarities: Floats, labels: Integers, k: int) -> Integers:
    """For each row of similarities to the labelled documents, the label with the most among its k largest."""
    k = min(k, similarities.shape[1])
    nearest = np.argpartition(-similarities, k - 1, axis=1)[:, :k]
    votes = np.zeros((len(similarities), labels.max() + 1))
    np.add.at(votes, (np.arange(len(nearest))[:, None], labels[nearest]), np.take_along_axis(similarities, nearest, 1))
    winners: Integers = votes.argmax(axis=1)
    return winners
