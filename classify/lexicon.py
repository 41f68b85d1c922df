"""How much a text's words speak for each class, by the vocabulary alone."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from classify.phrases import PhraseFinder
from classify.vocabulary import Subject
from classify.words import Floats, Passages

NOT_SPORT = "not_sport"
POOLED = 0.3  # a class of many subjects goes mostly by its best one, and by this much on all their words together
GENERAL_NEWS_DISCOUNT = 0.35  # sports stories also talk of money, courts and health
SPORT_EXPECTED = 0.06  # times the root of its length: a text with less evidence than this for any sport is not sport
_PASSAGES_AT_ONCE = 2000


class Lexicon:
    def __init__(self, subjects: Mapping[str, Subject], class_of: Mapping[str, str]) -> None:
        """`class_of` gives the class that each sport id counts as today."""
        self.class_of = class_of
        self.classes = sorted(set(class_of.values()))
        owners = {key: class_of.get(key) or class_of.get(subject.under or "") for key, subject in subjects.items()}
        owned = [(subjects[key], self.classes.index(owner)) for key, owner in owners.items() if owner]
        self._finder = PhraseFinder(term for subject, _ in owned for term in subject.terms)
        self._owners = np.array([owner for _, owner in owned])
        weights = np.zeros((len(self._finder.terms), len(owned)), np.float32)
        for index, (subject, _) in enumerate(owned):
            listed = {
                self._finder.column[term]: weight
                for term, weight in subject.terms.items()
                if term in self._finder.column
            }
            weights[list(listed), index] = list(listed.values())
        by_class = self._best_of_each_class(weights)
        shared = np.sqrt(by_class.max(axis=1) / by_class.sum(axis=1))[:, None]
        self._by_subject, self._by_class = sparse.csr_array(weights * shared), by_class * shared
        self.knows = (by_class > 0).sum(axis=0) > 1  # more than the class's own name

    def evidence(self, passages: Passages) -> tuple[Floats, Floats]:
        """Each passage's evidence for each class, and how many of its terms the vocabulary has."""
        evidence = np.zeros((len(passages), len(self.classes)), np.float32)
        found = np.zeros(len(passages))
        for start in range(0, len(passages), _PASSAGES_AT_ONCE):
            rows = slice(start, start + _PASSAGES_AT_ONCE)
            mentions = self._mentions(passages.take(rows))
            best = self._best_of_each_class((mentions @ self._by_subject).toarray())
            evidence[rows] = (1 - POOLED) * best + POOLED * (mentions @ self._by_class)
            found[rows] = np.diff(mentions.indptr)
        if NOT_SPORT in self.classes:
            general = evidence[:, self.classes.index(NOT_SPORT)]
            general[:] = GENERAL_NEWS_DISCOUNT * general + SPORT_EXPECTED * np.sqrt(passages.lengths)
        return evidence, found

    def terms_for(self, passage: Passages, sport: str) -> dict[str, float]:
        mentions = self._mentions(passage)
        weights = mentions.data * self._by_class[mentions.indices, self.classes.index(sport)]
        return {self._finder.terms[term]: float(w) for term, w in zip(mentions.indices, weights, strict=True) if w}

    def _mentions(self, passages: Passages) -> sparse.csr_array:
        return self._finder.count(passages).sqrt()

    def _best_of_each_class(self, by_subject: Floats) -> Floats:
        columns = [by_subject[:, self._owners == owner].max(axis=1, initial=0) for owner in range(len(self.classes))]
        return np.stack(columns, axis=1)
