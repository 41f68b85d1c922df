"""Words become terms (stems, less the stop words), and passages become counts of terms."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import sparse

from classify import words
from classify.words import Passages, WordTable

NO_TERM = -1
LONGEST_WORD = 40
_PASSAGES_AT_ONCE = 2000


class Terms:
    """A list of terms that grows with the words it meets, unless it is given one."""

    def __init__(self, stem: Callable[[str], str], columns_of_words: dict[str, int], fixed: list[str] | None) -> None:
        self.columns_of_words = columns_of_words
        self.columns = {term: column for column, term in enumerate(fixed or ())}
        self._stem, self._grows = stem, fixed is None
        self._table = WordTable()

    @classmethod
    def for_language(cls, language: str, *, stem: bool = True) -> "Terms":
        return cls(words.stemmer(language) if stem else str, dict.fromkeys(_stop_words(language), NO_TERM), None)

    def column(self, word: str) -> int:
        word = word.lower()
        if (column := self.columns_of_words.get(word)) is not None:
            return column
        if not 1 < len(word) <= LONGEST_WORD:
            return NO_TERM
        term = words.fold(self._stem(word))
        if not self._grows:
            return self.columns.get(term, NO_TERM)
        column = self.columns_of_words[word] = self.columns.setdefault(term, len(self.columns))
        return column

    def count(self, passages: Passages) -> sparse.csr_array:
        table = self._table.of(passages.words, self.column)
        parts = []
        for start in range(0, max(len(passages), 1), _PASSAGES_AT_ONCE):
            numbers, edges = passages.take(slice(start, start + _PASSAGES_AT_ONCE)).flat()
            columns = table[numbers]
            kept = np.flatnonzero(columns != NO_TERM)
            starts = np.searchsorted(kept, edges).astype(np.int32)
            counts = (np.ones(len(kept), np.float32), columns[kept], starts)
            # By way of columns, the repeats come out sorted in linear time.
            part = sparse.csr_array(counts, shape=(len(edges) - 1, max(len(self.columns), 1))).tocsc()
            part.sum_duplicates()
            parts.append(part.tocsr())
        return sparse.vstack(parts, format="csr")


@cache
def _stop_words(language: str) -> frozenset[str]:
    if language == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return frozenset(ENGLISH_STOP_WORDS)
    from stop_words import get_stop_words

    return frozenset(get_stop_words(language))
