"""Give texts their sport, by the vocabulary and the served model if there is one."""

import threading
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classify import blending, languages, words
from classify.lexicon import Lexicon
from classify.model import Model
from classify.settings import ClassifySettings
from classify.terms import NO_TERM
from classify.words import Passages, Reader

STRETCHES, STRETCH = 3, 400  # a sample is so many stretches of so many characters
CERTAIN = 0.995  # the confidence in a sample at which the rest is left unread
FEWEST_CHUNKS, CHUNKS_PER_TEXT, MOST_CHUNKS = 30_000, 400, 200_000  # the most take about 50 MB


class Answer(NamedTuple):
    sport: str | None  # None when no word is known
    confidence: float
    unsure: bool


class Sorter:
    def __init__(self, lexicon: Lexicon, model: Model | None, settings: ClassifySettings) -> None:
        self._lexicon, self._model, self._unsure_below = lexicon, model, settings.unsure_below
        self._language = model.language if model else settings.language
        self._certain = max(CERTAIN, settings.unsure_below)
        self._reader = Reader()
        self._lock = threading.Lock()

    def sort(self, texts: Sequence[tuple[str, str]]) -> list[Answer]:
        """Sort (title, text) pairs."""
        with self._lock:
            self._forget_if_full(len(texts))
            guesses = self._skim(texts)
        answers = []
        for (title, text), (sport, confidence) in zip(texts, guesses, strict=True):
            foreign = sport is not None and languages.is_foreign(title, text, self._language)
            sure = not foreign and sport is not None and confidence >= self._unsure_below
            answers.append(Answer(sport, round(min(confidence, 0.5) if foreign else confidence, 4), not sure))
        return answers

    def guess(self, passages: Passages) -> list[tuple[str | None, float]]:
        evidence, known = self._lexicon.evidence(passages)
        if model := self._model:
            features = model.features(passages)
            known = known + np.diff(features.indptr)
            margins, sharpness = model.margins(features), blending.for_lengths(model.sharpness, passages.lengths)
            shares = blending.blend(self._lexicon, evidence, model.classes, margins, model.vocabulary_weight, sharpness)
        else:
            shares = blending.by_vocabulary(evidence)
        best = zip(shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist(), known, strict=True)
        return [(self._lexicon.classes[column], share) if any_known else (None, 0) for column, share, any_known in best]

    def explain(self, title: str, text: str, sport: str | None, most: int = 10) -> list[tuple[str, float]]:
        """The words that weighed most for a sport, each with its share of their joint weight."""
        if sport is None or sport not in self._lexicon.classes:
            return []
        with self._lock:
            self._forget_if_full(1)
            passage = self._reader.read([(title, text)])
            listed, learned = self._lexicon.terms_for(passage, sport), self._learned_words(passage, sport)
        # The vocabulary enters a score as a logarithm; share that among its terms.
        total = sum(listed.values())
        lift = (self._model.vocabulary_weight if self._model else 1) * np.log1p(total / blending.SMOOTHING)
        weights: Counter[str] = Counter()
        spelling = {words.fold(word): word for word in (*listed, *learned)}
        for word, weight in (*((term, lift * w / total) for term, w in listed.items()), *learned.items()):
            weights[spelling[words.fold(word)]] += weight  # type: ignore[assignment]
        return [
            (word, round(float(weight / weights.total()), 3)) for word, weight in weights.most_common(most) if weight
        ]

    def _skim(self, texts: Sequence[tuple[str, str]]) -> list[tuple[str | None, float]]:
        """A model is all but certain of most articles by a sample. The vocabulary alone seldom is."""
        if not self._model:
            return self.guess(self._reader.read(texts))
        samples = [(title, _sample(text)) for title, text in texts]
        guesses = self.guess(self._reader.read(samples))
        doubtful = [n for n, (_, sure) in enumerate(guesses) if sure < self._certain and samples[n] != texts[n]]
        for number, guess in zip(doubtful, self.guess(self._reader.read([texts[n] for n in doubtful])), strict=True):
            guesses[number] = guess
        return guesses

    def _learned_words(self, passage: Passages, sport: str) -> dict[str, float]:
        model = self._model
        today = [self._lexicon.class_of[then] for then in model.classes] if model else []
        if not model or sport not in today:
            return {}
        influence = model.influence(model.features(passage), today.index(sport))
        met = Counter(passage.words[number] for number in passage.flat()[0])
        commonest = {model.counter.column(word): word for word, _ in reversed(met.most_common())}
        return {word: influence[term] for term, word in commonest.items() if term != NO_TERM and influence[term] > 0}

    def _forget_if_full(self, texts: int) -> None:
        """Remembering words pays in large batches. A crawl's small ones should keep its memory level instead."""
        if len(self._reader) > min(max(CHUNKS_PER_TEXT * texts, FEWEST_CHUNKS), MOST_CHUNKS):
            self._reader = Reader()


def _sample(text: str) -> str:
    """Whole words from the opening and from further on, in case the text goes on to another sport."""
    if len(text) <= STRETCHES * STRETCH:
        return text
    spaced = f" {text[: words.LONGEST_TEXT]}"  # so that the first word is whole too
    step = (len(spaced) - 1) // STRETCHES
    stretches = (spaced[start : start + STRETCH] for start in range(0, STRETCHES * step, step))
    return "\n".join(stretch.partition(" ")[2].rpartition(" ")[0] for stretch in stretches)
