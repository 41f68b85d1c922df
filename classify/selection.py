"""Rank terms by what their presence says about the class, as Yang and Pedersen (1997) define the measures."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from classify.settings import Selection
from classify.words import Floats, Integers


def chi_square(both: Floats, term: Floats, label: Floats) -> Floats:
    """Per document, for the class where it is largest."""
    spread = term * (1 - term) * label * (1 - label)
    scores: Floats = ((both - term * label) ** 2 / np.maximum(spread, 1e-30)).max(axis=0)
    return scores


def information_gain(both: Floats, term: Floats, label: Floats) -> Floats:
    """In bits."""

    def part(joint: Floats, marginal: Floats) -> Floats:
        bits: Floats = xlogy(joint, np.maximum(joint, 1e-30) / np.maximum(marginal * label, 1e-30)) / np.log(2)
        return bits

    scores: Floats = (part(both, term) + part(np.maximum(label - both, 0), 1 - term)).sum(axis=0)
    return scores


def mutual_information(both: Floats, term: Floats, label: Floats) -> Floats:
    """Pointwise, in bits, for the class where it is largest."""
    scores: Floats = np.log2(np.maximum(both / np.maximum(term * label, 1e-30), 1e-30)).max(axis=0)
    return scores


# Each takes the shares of documents with a term and a class (classes by terms), with the term, and in the class.
MEASURES: dict[Selection, Callable[[Floats, Floats, Floats], Floats]] = {
    "chi-square": chi_square,
    "information-gain": information_gain,
    "mutual-information": mutual_information,
}


def scores(counts: sparse.csr_array, labels: Integers, measure: Selection) -> Floats:
    both = np.stack(
        [np.bincount(counts[labels == label].indices, minlength=counts.shape[1]) for label in np.unique(labels)]
    )
    sizes = np.unique(labels, return_counts=True)[1]
    return MEASURES[measure](both / len(labels), both.sum(axis=0) / len(labels), sizes[:, None] / len(labels))


def ranked(counts: sparse.csr_array, labels: Integers, measure: Selection) -> Integers:
    """The columns, best first; of equals, the commoner term."""
    return np.lexsort((-np.bincount(counts.indices, minlength=counts.shape[1]), -scores(counts, labels, measure)))
