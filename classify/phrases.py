"""Find a vocabulary's terms in passages, all at once. The longest phrase wins over the words inside it."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from classify import words
from classify.words import Integers, Passages, WordTable

LONGEST_PHRASE = 6
TITLE_COUNTS = 3

_ANY_CASE, _CAPITALISED, _CAPITALS = range(3)
_RADIX = 1_000_003  # phrases are numbered in this base, modulo 2**64
_FILTER_MASK = np.uint64(2**21 - 1)  # the low bits of a number rule out most runs of words before any search


class PhraseFinder:
    """A term in lower case matches in any case, and in the plural. One with capitals needs them."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms: list[str] = []
        self.column: dict[str, int] = {}
        self._known: dict[str, int] = {}
        self._openings: set[int] = set()
        columns: dict[tuple[int, int, int], int] = {}
        plurals: dict[tuple[int, int, int], int] = {}
        for term in terms:
            parts = (term.split() if term.replace(" ", "").isalnum() else words.split(term))[:LONGEST_PHRASE]
            if not parts or term in self.column:
                continue
            case, folded = _case_needed(parts[0]), [words.fold(part) for part in parts]
            column = self.column[term] = columns.setdefault((len(parts), case, self._code(folded)), len(self.terms))
            if column == len(self.terms):
                self.terms.append(term)
            if parts[-1].islower():
                plurals[len(parts), case, self._code([*folded[:-1], _plural(folded[-1])])] = column
        groups: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for (length, case, code), column in sorted((plurals | columns).items(), reverse=True):
            groups.setdefault((length, case), []).append((code, column))
        self._groups = {shape: np.array(pairs[::-1], np.uint64).T.copy() for shape, pairs in groups.items()}
        self._may_match = np.zeros(_FILTER_MASK + np.uint64(1), bool)
        self._may_match[np.array(list(self._openings), np.uint64) & _FILTER_MASK] = True
        self._numbers, self._cases = WordTable(), WordTable()

    def count(self, passages: Passages) -> sparse.csr_array:
        """How often each passage has each term; a title's words count several times."""
        numbers, edges = passages.flat()
        known = np.append(self._numbers.of(passages.words, self._number)[numbers], np.zeros(LONGEST_PHRASE, np.int32))
        cases = self._cases.of(passages.words, _case).astype(np.int8)[numbers]
        if len(numbers):  # a text typed without any capital cannot show which words are names
            cases[np.repeat(np.maximum.reduceat(cases, edges[:-1]) == _ANY_CASE, passages.lengths)] = _CAPITALISED
        places, columns = self._find(known, cases)
        rows = np.searchsorted(edges, places, side="right") - 1
        counts = np.where(places - edges[rows] < passages.titles[rows], TITLE_COUNTS, 1).astype(np.float32)
        return sparse.csr_array((counts, (rows, columns)), shape=(len(passages), len(self.terms)))

    def _find(self, known: Integers, cases: Integers) -> tuple[Integers, Integers]:
        places = np.flatnonzero(self._may_match[known])
        runs = {1: (places, known[places].astype(np.uint64))}
        for length in range(2, LONGEST_PHRASE + 1):
            places, codes = runs[length - 1]
            codes = codes * np.uint64(_RADIX) + known[places + length - 1].astype(np.uint64)
            goes_on = self._may_match[codes & _FILTER_MASK]
            runs[length] = places[goes_on], codes[goes_on]
        taken = np.zeros(len(known), bool)
        found = [np.empty((2, 0), np.int64)]
        for (length, case), (listed, columns) in self._groups.items():
            places, codes = runs[length]
            if case:
                fits = cases[places] >= case
                places, codes = places[fits], codes[fits]
            nearest = np.minimum(np.searchsorted(listed, codes), len(listed) - 1)
            hit = listed[nearest] == codes
            places, nearest = places[hit], nearest[hit]
            free = ~(taken[places] & taken[places + length - 1])
            for offset in range(length):
                taken[places + offset] = True
            found.append(np.stack([places[free], columns[nearest[free]].astype(np.int64)]))
        places, columns = np.concatenate(found, axis=1)
        return places, columns

    def _number(self, word: str) -> int:
        return self._known.get(words.fold(word), 0)

    def _code(self, folded: list[str]) -> int:
        code = 0
        for word in folded:
            code = (code * _RADIX + self._known.setdefault(word, len(self._known) + 1)) % 2**64
            self._openings.add(code)
        return code


def _case(word: str) -> int:
    return _CAPITALS if word.isupper() else _CAPITALISED if word[:1].isupper() else _ANY_CASE


def _case_needed(word: str) -> int:
    """Papers write both NASCAR and Nascar, but a short acronym without its capitals is another word."""
    return min(_case(word), _CAPITALS if len(word) <= 3 else _CAPITALISED) if word[0].isalpha() else _ANY_CASE


def _plural(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"
