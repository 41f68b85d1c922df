"""MinHash sketches, which tell copies of one story from different reports of one event."""

import string
import zlib

import numpy as np

OPENING = 2000  # characters; outlets cut an agency story from its end
PHRASE = 4  # words
FEWEST_WORDS = 12
SAME_STORY = 0.5  # share of phrases in common

# Stored sketches depend on these numbers, so they come from a formula and not from a library's generator.
_MULTIPLIERS = np.array([zlib.crc32(f"sketch {number}".encode()) | 1 for number in range(64)], np.uint32)[:, None]
_PUNCTUATION = string.punctuation.encode() + "“”‘’–—…".encode()


def sketch(title: str, text: str) -> bytes | None:
    """None for a text too short to tell. Outlets write their own headlines, so only a short text includes its own."""
    opening = text[:OPENING] if len(text) > 400 else f"{title} {text}"
    if opening.count(" ") < len(opening) / 30:  # a script without spaces
        opening = " ".join(opening)
    words = opening.lower().replace("\xa0", " ").encode().translate(None, _PUNCTUATION).split()
    if len(words) < FEWEST_WORDS:
        return None
    hashes = np.fromiter(map(zlib.crc32, words), np.uint32, len(words))
    phrases = np.correlate(hashes, _MULTIPLIERS[:PHRASE, 0])
    return bytes((_MULTIPLIERS * (phrases ^ (phrases >> 15))).min(axis=1).astype("<u4"))


def likeness(one: bytes | None, other: bytes | None) -> float:
    if not (one and other):
        return 0
    return np.count_nonzero(np.frombuffer(one, "<u4") == np.frombuffer(other, "<u4")) / len(_MULTIPLIERS)
