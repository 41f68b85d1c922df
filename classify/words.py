"""Texts become arrays of word numbers. NLTK sees each distinct word once, however often it occurs."""

import string
import struct
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

LONGEST_TEXT = 12_000  # characters read of one text; its sport is plain by then
BOUNDARY = 0  # the word number that ends a title or a text, so that no phrase spans two

_WORD_OR_CLITIC = r"(?<=[^\W_])['’](?:s|S|t|d|m|ll|re|ve)\b|[^\W_]+"
_CLITIC_MARKS = "'’"
_SEPARATORS = string.punctuation.replace("'", "").encode()  # the tokenizer would drop these too, only more slowly
_SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_pack = struct.Struct("i").pack


@cache
def _nltk() -> Any:
    """NLTK imports SciPy's statistics and scikit-learn if it finds them: half a second, for parts not used here."""
    hidden = [name for name in ("scipy.stats", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import nltk
    finally:
        for name in hidden:
            del sys.modules[name]
    return nltk


@cache
def _tokenizer() -> Callable[[str], list[str]]:
    tokenize: Callable[[str], list[str]] = _nltk().RegexpTokenizer(_WORD_OR_CLITIC).tokenize
    return tokenize


def split(text: str) -> list[str]:
    return [token for token in _tokenizer()(text) if token[0] not in _CLITIC_MARKS]


def fold(word: str) -> str:
    return word.lower() if word.isascii() else anyascii(word).lower()


def stemmer(language: str) -> Callable[[str], str]:
    """Porter's stemmer for English, and the Snowball one for any other language."""
    stem: Callable[[str], str] = (
        _nltk().PorterStemmer().stem if language == "english" else _nltk().SnowballStemmer(language).stem
    )
    return stem


@dataclass(slots=True)
class Passages:
    """Stretches of one long array of word numbers. A passage's title is its first `titles` words."""

    words: list[str]
    numbers: Integers
    starts: Integers
    lengths: Integers
    titles: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: Integers | Flags | slice) -> "Passages":
        return Passages(self.words, self.numbers, self.starts[rows], self.lengths[rows], self.titles[rows])

    def opening(self, words: int) -> "Passages":
        """Each title, with this many words of its text."""
        return Passages(
            self.words, self.numbers, self.starts, np.minimum(self.lengths, self.titles + words), self.titles
        )

    def flat(self) -> tuple[Integers, Integers]:
        """The passages' word numbers end to end, and where each passage begins among them (and the last one ends)."""
        edges = np.concatenate([[0], np.cumsum(self.lengths)])
        stretches = [
            self.numbers[start : start + length] for start, length in zip(self.starts, self.lengths, strict=True)
        ]
        return np.concatenate([self.numbers[:0], *stretches]), edges


class Reader(dict[bytes, bytes]):
    """Maps whatever stands between two separators to its packed word numbers, and learns each new case as it comes."""

    def __init__(self, longest: int | None = LONGEST_TEXT) -> None:
        super().__init__()
        self.words = [""]
        self._longest = longest
        self._numbers: dict[str, bytes] = {}

    def __missing__(self, chunk: bytes) -> bytes:
        text = chunk.decode(errors="ignore")
        packed = self[chunk] = self._number(text) if chunk.isalnum() else b"".join(map(self._number, split(text)))
        return packed

    def read(self, texts: Iterable[tuple[str, str]]) -> Passages:
        """Read (title, text) pairs."""
        packed, boundary, ends = bytearray(), _pack(BOUNDARY), [0]
        for pair in texts:
            for part in pair:
                chunks = part[: self._longest].encode(errors="ignore").translate(_SEPARATORS_TO_SPACES).split()
                packed += b"".join(map(self.__getitem__, chunks))
                packed += boundary
                ends.append(len(packed) // len(boundary))
        edges = np.array(ends)
        starts = edges[:-1:2]
        return Passages(self.words, np.frombuffer(packed, np.intc), starts, edges[2::2] - starts, edges[1::2] - starts)

    def _number(self, word: str) -> bytes:
        if word not in self._numbers:
            self._numbers[word] = _pack(len(self.words))
            self.words.append(word)
        return self._numbers[word]


class WordTable:
    """A number for each word that a reader has met, worked out once a word.

    It is handed its owner's method at each call, as holding it would keep a replaced model alive in a cycle.
    """

    def __init__(self) -> None:
        self._words: list[str] = []
        self._values: Integers = np.empty(0, np.int32)

    def of(self, words: list[str], work_out: Callable[[str], int]) -> Integers:
        if words is not self._words:
            self._words, self._values = words, self._values[:0]
        if fresh := words[len(self._values) :]:
            self._values = np.concatenate([self._values, np.fromiter(map(work_out, fresh), np.int32)])
        return self._values
