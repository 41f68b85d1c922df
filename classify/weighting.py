"""Term weights in SMART notation: a letter each for term frequency, document frequency and normalisation.

n the count    l 1 + log(count)    b 1    a 0.5 + 0.5 count / largest count    r count / all counts
n 1            t log(documents / documents with the term)
n none         c to unit length
"""

import numpy as np
from scipy import sparse

from classify.words import Floats, Integers


def document_frequencies(counts: sparse.csr_array) -> Integers:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_frequencies(counts: sparse.csr_array) -> Floats:
    """A term that no document has gets no weight."""
    frequencies = document_frequencies(counts)
    return np.where(frequencies, np.log(counts.shape[0] / np.maximum(frequencies, 1)), 0).astype(np.float32)


def weigh(counts: sparse.csr_array, scheme: str, idf: Floats) -> sparse.csr_array:
    frequency, rarity, normalisation = tuple(scheme)
    sizes = np.diff(counts.indptr)

    def of_row(reduce: np.ufunc, values: Floats) -> Floats:
        """For each value, the reduction of its row."""
        return np.repeat(reduce.reduceat(values, counts.indptr[:-1][sizes > 0]), sizes[sizes > 0])

    values = counts.data
    if frequency == "l":
        values = 1 + np.log(values)
    elif frequency == "b":
        values = np.ones_like(values)
    elif frequency == "a":
        values = 0.5 + 0.5 * values / of_row(np.maximum, values)
    elif frequency == "r":
        values = values / of_row(np.add, values)
    if rarity == "t":
        values = values * idf[counts.indices]
    if normalisation == "c":
        values = values / np.maximum(np.sqrt(of_row(np.add, values * values)), 1e-12)
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
