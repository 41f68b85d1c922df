"""Whether a text is in another language than the model's."""

import re
from functools import cache

from stop_words import AVAILABLE_LANGUAGES, get_stop_words
from turbohtml.detect import detect_language

SAMPLE = 400  # characters
ENOUGH_FOR_TRIGRAMS = 40  # words; on a headline, names alone make the detector err one time in five

_WORD = re.compile(r"[^\W\d_]{2,}")
_SCRIPTS = {"arabic": "Arabic", "russian": "Cyrillic"}
_NAMES = {"Bokmal": "norwegian"}


def is_foreign(title: str, text: str, language: str) -> bool:
    sample = f"{title[:SAMPLE]} {text[:SAMPLE]}"
    opening = sample.lower().split()
    if len(_telling_words(language).intersection(opening)) >= max(len(opening) / 7, 5):
        return False
    found = detect_language(sample)
    name = _NAMES.get(found.name or "", (found.name or language).lower())
    if name == language:
        return False
    if found.script != _SCRIPTS.get(language, "Latin"):
        return True
    words = _WORD.findall(sample.lower())
    own, theirs = (sum(word in _stop_words(each) for word in words) for each in (language, name))
    return theirs > max(own, 1) or (theirs > own == 0) or (len(words) >= ENOUGH_FOR_TRIGRAMS and own < len(words) / 8)


@cache
def _stop_words(language: str) -> frozenset[str]:
    return frozenset(get_stop_words(language) if language in AVAILABLE_LANGUAGES else ())


@cache
def _telling_words(language: str) -> frozenset[str]:
    """Shorter stop words are shared by many languages."""
    return frozenset(word for word in _stop_words(language) if len(word) > 2)
