"""Articles for tests: the demo's model-written ones, and any number of made-up ones."""

import random
import re
from functools import cache
from importlib.resources import files


@cache
def about(sport):
    text = files("sportsdesk.demo").joinpath(f"articles/{sport}.md").read_text(encoding="utf-8")
    parts = (part.strip().partition("\n\n") for part in re.split(r"(?m)^# ", text)[1:])
    return [{"title": title, "text": body} for title, _, body in parts]


def labelled(*sports, each=25):
    return [story | {"label": sport} for sport in sports for story in about(sport)[:each]]


@cache
def _words(sport):
    return [word for story in about(sport) for word in re.findall(r"[^\W\d]+", story["text"])]


def made_up(sport, seed, words=120):
    """Shuffled words of a sport's stories, so that no two are copies of each other."""
    chance = random.Random(f"{sport} {seed}")
    sentences = [" ".join(chance.choices(_words(sport), k=20)).capitalize() + "." for _ in range(words // 20)]
    paragraphs = [" ".join(sentences[start : start + 2]) for start in range(0, len(sentences), 2)]
    return {
        "title": f"{' '.join(chance.choices(_words(sport), k=6)).capitalize()} {seed}",
        "text": "\n\n".join(paragraphs),
    }
