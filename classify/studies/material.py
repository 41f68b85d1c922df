"""The documents of a study, with their words counted once."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import sparse

from classify import splits, weighting
from classify.errors import ClassifyError
from classify.scoring import TOO_FEW
from classify.terms import Terms
from classify.words import Floats, Integers, Reader

MAX_CLASSES = 200

Pair = tuple[str, str]


@dataclass(slots=True)
class Document:
    title: str
    text: str
    label: str
    story: object = None  # documents with the same value are never parted between training and test


@dataclass(slots=True)
class Material:
    description: str
    classes: list[str]
    counts: sparse.csr_array
    labels: Integers
    stories: Integers
    counting_seconds: Floats  # each document's share of the time that counting took
    seed: int

    @classmethod
    def of(cls, documents: Iterable[Document], name: str, language: str, *, stem: bool, seed: int) -> "Material":
        labelled, story_numbers = [], dict[object, int]()

        def texts() -> Iterator[tuple[str, str]]:
            for document in documents:
                labelled.append((document.label, story_numbers.setdefault(document.story, len(story_numbers))))
                yield document.title, document.text

        terms, began = Terms.for_language(language, stem=stem), time.process_time()
        passages = Reader(longest=None).read(texts())
        counts = terms.count(passages)
        seconds = (time.process_time() - began) * passages.lengths / max(passages.lengths.sum(), 1)
        names, stories = np.array([label for label, _ in labelled]), np.array([story for _, story in labelled])
        classes = [str(label) for label in np.unique(names) if len(set(stories[names == label])) >= TOO_FEW]
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise ClassifyError(
                f"A study needs 2 to {MAX_CLASSES} classes with {TOO_FEW} different articles each, and {name} has "
                f"{len(classes)}; check its labels, or name their column with --label-column."
            )
        if not counts.nnz:
            raise ClassifyError(f"{name} has no words but stop words; name its texts' column with --text-column.")
        kept = np.isin(names, classes)
        description = f"{name}: {kept.sum():,} documents in {len(classes)} classes, {'' if stem else 'not '}stemmed"
        if small := sorted(set(names[~kept])):
            description += f" (left out, with fewer than {TOO_FEW} different documents: {', '.join(small[:20])})"
        labels = np.searchsorted(classes, names[kept])
        return cls(description, classes, counts[np.flatnonzero(kept)], labels, stories[kept], seconds[kept], seed)

    def digest(self) -> str:
        parts = (self.counts.indices, self.counts.data, self.counts.indptr, self.labels, self.stories)
        whole = hashlib.sha256(repr((self.classes, self.seed)).encode())
        for part in parts:
            whole.update(part.tobytes())
        return whole.hexdigest()

    def folds(self, count: int) -> list[tuple[Integers, Integers]]:
        fewest = min(len(set(self.stories[self.labels == label])) for label in range(len(self.classes)))
        return splits.cross_validation(self.labels, self.stories, min(count, fewest), self.seed)

    def of_pair(self, pair: Pair, per_class: int) -> "Material":
        order, numbers = np.random.default_rng(self.seed).permutation(len(self.labels)), map(self.classes.index, pair)
        first, second = (order[self.labels[order] == number][:per_class] for number in numbers)
        rows = np.concatenate([first, second])
        counts = self.counts[rows]
        return replace(
            self,
            classes=list(pair),
            counts=counts[:, np.flatnonzero(weighting.document_frequencies(counts))],
            labels=np.repeat([0, 1], [len(first), len(second)]),
            stories=self.stories[rows],
            counting_seconds=self.counting_seconds[rows],
        )

    def pairs(self, chosen: Sequence[Pair], closest: int | None = None) -> list[Pair]:
        """The chosen pairs; or all; or the few whose classes are most alike, as the paper's were."""
        by_name = {name.casefold(): name for name in self.classes}
        for pair in chosen:
            if len({name.casefold() for name in pair} & by_name.keys()) < 2:
                raise ClassifyError(f"{' and '.join(pair)} are not two of the classes: {', '.join(self.classes)}.")
        if chosen:
            return [(by_name[first.casefold()], by_name[second.casefold()]) for first, second in chosen]
        every = list(combinations(range(len(self.classes)), 2))
        if closest:
            rows = weighting.weigh(self.counts, "ltc", weighting.inverse_frequencies(self.counts))
            centres = np.stack([rows[self.labels == label].sum(axis=0) for label in range(len(self.classes))])
            centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
            every = sorted(every, key=lambda pair: -centres[pair[0]] @ centres[pair[1]])[:closest]
        return [(self.classes[first], self.classes[second]) for first, second in every]
