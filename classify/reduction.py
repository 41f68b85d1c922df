"""PCA and ICA, which come down to one matrix and one offset."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA, FastICA
from sklearn.manifold import TSNE

from classify.words import Floats, Integers

Method = Literal["pca", "whitened", "ica"]

ICA_TOLERANCE = 1e-3
ICA_ITERATIONS = 60
ROWS_PER_COMPONENT = 3  # with fewer, whitening blows noise up to the size of the signal


@dataclass(slots=True)
class Projection:
    matrix: Floats
    offset: Floats

    def __call__(self, rows: sparse.csr_array) -> Floats:
        reduced: Floats = rows @ self.matrix + self.offset
        return reduced


def project(rows: sparse.csr_array, components: int, method: Method = "ica") -> Projection:
    """Fit on these rows, with fewer components if they cannot bear so many."""
    components = max(min(components, max(rows.shape[0] // ROWS_PER_COMPONENT, 8), min(rows.shape) - 1), 1)
    pca = PCA(components, svd_solver="randomized", iterated_power=2, copy=False, random_state=0).fit(rows.toarray())
    spread = np.sqrt(pca.explained_variance_)
    real = spread > 1e-3 * spread[0]  # copies of one text leave directions that hold only rounding error
    real[0] = True
    matrix = pca.components_[real].T
    if method != "pca":
        matrix = matrix / np.maximum(spread[real], 1e-6)
    if method == "ica" and real.sum() > 1:
        ica = FastICA(whiten=False, tol=ICA_TOLERANCE, max_iter=ICA_ITERATIONS, random_state=0)
        whitened = (rows @ matrix - pca.mean_ @ matrix).astype(np.float64)
        # FastICA ends by inverting its rotation, at which LAPACK can fail: now and then in single precision, and
        # seldom in double. The components then stay unrotated, which costs no accuracy.
        with suppress(np.linalg.LinAlgError):
            matrix = matrix @ ica.fit(whitened).components_.T
    matrix = np.ascontiguousarray(matrix, np.float32)
    return Projection(matrix, -pca.mean_ @ matrix)


def flatten(reduced: Floats, labels: Integers) -> Floats:
    """Places between 0 and 1 on a map where articles that are near in the reduced space stay near (t-SNE).

    Whitening makes every component count alike, so each is first weighted by how much the classes differ along it.
    """
    reduced = reduced * np.std([reduced[labels == label].mean(axis=0) for label in np.unique(labels)], axis=0)
    tsne = TSNE(perplexity=min(15, len(reduced) / 4), metric="cosine", init="random", max_iter=350, random_state=0)
    places = tsne.fit_transform(reduced)
    scaled: Floats = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return scaled
