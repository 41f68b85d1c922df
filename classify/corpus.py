"""Labelled articles, read and counted once for every fit that follows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from classify.terms import Terms
from classify.words import Flags, Floats, Integers, Passages, Reader

LEAD_WORDS = 50


class Example(Protocol):
    id: int
    title: str
    text: str
    label: str
    labelled: float
    published: float
    estimated: bool
    publisher: str | None
    story: int

    @property
    def label_from(self) -> str: ...


@dataclass(kw_only=True)
class Corpus:
    language: str
    terms: Terms
    passages: Passages
    classes: list[str]
    labels: Integers
    ids: Integers
    origins: np.ndarray[tuple[int], np.dtype[np.str_]]
    labelled: Floats
    published: Floats
    dated: Flags
    publishers: Integers
    stories: Integers

    @classmethod
    def of(cls, examples: Iterable[Example], language: str) -> "Corpus":
        facts = []

        def texts() -> Iterator[tuple[str, str]]:
            for e in examples:
                facts.append(
                    (e.label, e.id, e.label_from, e.labelled, e.published, not e.estimated, e.publisher or "", e.story)
                )
                yield e.title, e.text

        passages = Reader().read(texts())
        labels, ids, origins, labelled, published, dated, publishers, stories = map(np.array, zip(*facts, strict=True))
        classes, numbers = np.unique(labels, return_inverse=True)
        return cls(
            language=language,
            terms=Terms.for_language(language),
            passages=passages,
            classes=classes.tolist(),
            labels=numbers,
            ids=ids,
            origins=origins,
            labelled=labelled,
            published=published,
            dated=dated,
            publishers=np.unique(publishers, return_inverse=True)[1],
            stories=stories,
        )

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def headlines(self) -> Passages:
        """A text with no title lends its first words."""
        titled = self.passages.titles > 1
        opening = self.passages.opening(0)
        opening.lengths = np.where(titled, opening.lengths, self.passages.opening(15).lengths)
        return opening

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self.terms.count(self.passages)

    @cached_property
    def headline_counts(self) -> sparse.csr_array:
        return self.terms.count(self.headlines)

    @cached_property
    def lead_counts(self) -> sparse.csr_array:
        return self.terms.count(self.passages.opening(LEAD_WORDS))
