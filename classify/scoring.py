"""Precision, recall and F-measure, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classify.words import Floats, Integers

TOO_FEW = 5  # a class with fewer held-out articles has no F-measure worth stating
RESAMPLES = 500


@dataclass(slots=True)
class ClassScore:
    count: int
    precision: float
    recall: float
    f1: float
    interval: tuple[float, float] | None  # 95%; None when there are too few to measure


@dataclass(slots=True)
class Score:
    count: int
    f1: float  # the mean over the classes that can be measured, or over all if none can
    interval: tuple[float, float] | None
    sports: dict[str, ClassScore]


def confusion(truth: Integers, answers: Integers, size: int) -> Integers:
    """Rows are labels, and columns answers."""
    return np.bincount(truth * size + answers, minlength=size * size).reshape(size, size)


def precision_recall_f1(matrix: Integers) -> tuple[Floats, Floats, Floats]:
    """For each class, of one confusion matrix or of a stack of them."""
    right, actual, answered = np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(axis=-1), matrix.sum(axis=-2)
    return right / np.maximum(answered, 1), right / np.maximum(actual, 1), 2 * right / np.maximum(actual + answered, 1)


def macro_f1(truth: Integers, answers: Integers) -> float:
    matrix = confusion(truth, answers, max(truth.max(), answers.max()) + 1)
    return float(precision_recall_f1(matrix)[2][_measurable(matrix)].mean())


def score(truth: Integers, answers: Integers, classes: Sequence[str]) -> Score:
    matrix = confusion(truth, answers, len(classes))
    counts, measured = matrix.sum(axis=1), _measurable(matrix)
    precision, recall, f1 = precision_recall_f1(matrix)
    resampled = _resampled_f1(matrix, 0.5)
    sports = {
        sport: ClassScore(
            count=int(counts[i]),
            precision=round(float(precision[i]), 4),
            recall=round(float(recall[i]), 4),
            f1=round(float(f1[i]), 4),
            interval=_interval(resampled[:, i], f1[i]) if counts[i] >= TOO_FEW else None,
        )
        for i, sport in enumerate(classes)
        if counts[i]
    }
    mean = f1[measured].mean()
    interval = (
        _interval(_resampled_f1(matrix, 0.5 / len(measured))[:, measured].mean(axis=1), mean)
        if counts.max() >= TOO_FEW
        else None
    )
    return Score(len(truth), round(float(mean), 4), interval, sports)


def score_pairs(pairs: Sequence[tuple[str, str]]) -> Score | None:
    """Score (label, answer) pairs."""
    if not pairs:
        return None
    classes = sorted({sport for pair in pairs for sport in pair})
    truth, answers = (np.searchsorted(classes, side) for side in zip(*pairs, strict=True))
    return score(truth, answers, classes)


def clearly_worse(truth: Integers, answers: Integers, rival: Integers) -> bool:
    """Whether the answers' macro F1 is below the rival's in 95% of paired resamples."""
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    return bool(np.mean([macro_f1(truth[s], answers[s]) < macro_f1(truth[s], rival[s]) for s in samples]) >= 0.95)


def _resampled_f1(matrix: Integers, doubt: float) -> Floats:
    """Resampling a class's articles is a multinomial draw over its row.

    `doubt` errors are added to each row first, or five right answers out of five would claim an interval of no width.
    """
    shares = matrix + doubt * (1 - np.eye(len(matrix))) / max(len(matrix) - 1, 1) + 1e-12
    shares /= shares.sum(axis=1, keepdims=True)
    return precision_recall_f1(
        np.random.default_rng(0).multinomial(matrix.sum(axis=1), shares, (RESAMPLES, len(matrix)))
    )[2]


def _measurable(matrix: Integers) -> Integers:
    counts = matrix.sum(axis=1)
    return np.flatnonzero(counts >= (TOO_FEW if counts.max() >= TOO_FEW else 1))


def _interval(resampled: Floats, observed: float) -> tuple[float, float]:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return round(float(min(low, observed)), 4), round(float(max(high, observed)), 4)
