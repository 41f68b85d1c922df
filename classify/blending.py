"""A model's margins and the vocabulary's evidence become one probability for each class."""

from collections.abc import Sequence

import numpy as np

from classify.lexicon import Lexicon
from classify.words import Floats, Integers

SMOOTHING = 0.4  # evidence that every class starts with, about one strong word
VOCABULARY_SHARPNESS = 3.2
DOUBT = 0.6  # the evidence that a class with no labels must outweigh
SILENT_SHARE = 0.6  # a class with no vocabulary is taken to have this share of the best class's evidence


def by_vocabulary(evidence: Floats) -> Floats:
    return _normalised((evidence + SMOOTHING) ** VOCABULARY_SHARPNESS)


def for_lengths(sharpness: float, words: Integers) -> Floats:
    """A long text piles up evidence faster than it earns certainty, so the same lead counts for less in it."""
    scaled: Floats = sharpness * (100 / np.clip(words, 10, 1000)[:, None]) ** 0.1
    return scaled


def blend(
    lexicon: Lexicon, evidence: Floats, classes: Sequence[str], margins: Floats, weight: float, sharpness: Floats
) -> Floats:
    """The vocabulary alone decides the share of the classes that the model was not trained on.

    `classes` are the model's, under the ids that they had then; some may since have been renamed or merged.
    """
    scores = np.full(evidence.shape, -np.inf)
    for column, sport in enumerate(classes):
        today = lexicon.classes.index(lexicon.class_of[sport])
        scores[:, today] = np.maximum(scores[:, today], margins[:, column])
    trained = np.isin(lexicon.classes, [lexicon.class_of[sport] for sport in classes])
    heard = np.where(lexicon.knows, evidence, np.maximum(evidence, SILENT_SHARE * evidence.max(axis=1, keepdims=True)))
    scores = sharpness * (scores + weight * np.log(heard + SMOOTHING))
    learned = _normalised(np.exp(scores - scores.max(axis=1, keepdims=True)))
    strength = evidence.astype(np.float64) ** VOCABULARY_SHARPNESS
    untrained = strength * ~trained / (strength.sum(axis=1, keepdims=True) + DOUBT**VOCABULARY_SHARPNESS)
    blended: Floats = learned * (1 - untrained.sum(axis=1, keepdims=True)) + untrained
    return blended


def _normalised(values: Floats) -> Floats:
    shares: Floats = values / values.sum(axis=1, keepdims=True)
    return shares
