"""The geometry of the charts, which templates draw as SVG. Positions run from 0 to 100."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from classify.report import Map

NAMED_IN_VOLUME = 5


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def of_counts(cls, most: int) -> "Scale":
        magnitude = 10 ** math.floor(math.log10(max(most / 3, 1)))
        step = next(magnitude * factor for factor in (1, 2, 5, 10) if 4 * magnitude * factor >= most)
        return cls(0, step * max(math.ceil(most / step), 1), step)

    @classmethod
    def of_scores(cls, scores: Iterable[float]) -> "Scale":
        """Up to 1, from a round figure below the lowest score."""
        lowest = min(scores, default=0)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if 1 - 5 * step <= lowest + 1e-9)
        return cls(1 - step * max(math.ceil((1 - lowest) / step - 1e-9), 2), 1, step)

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[float]:
        return [round(self.low + n * self.step, 2) for n in range(round((self.high - self.low) / self.step) + 1)]


@dataclass(slots=True)
class Volume:
    scale: Scale
    sports: list[str | None]  # the busiest, and None for all the rest
    days: list[tuple[datetime, list[tuple[str | None, int, int]]]]  # each day's (sport, articles below, articles)


def volume(counts: list[tuple[int, str, int]], first_day: datetime, days: int) -> Volume:
    totals: Counter[str] = Counter()
    for _, sport, count in counts:
        totals[sport] += count
    named = [sport for sport, _ in totals.most_common(NAMED_IN_VOLUME)]
    by_day: dict[int, Counter[str | None]] = defaultdict(Counter)
    for day, sport, count in counts:
        by_day[day][sport if sport in named else None] += count
    order: list[str | None] = [*named, None] if len(totals) > len(named) else [*named]
    stacks = [
        [
            (sport, sum(by_day[day][lower] for lower in order[:level]), by_day[day][sport])
            for level, sport in enumerate(order)
        ]
        for day in range(days)
    ]
    scale = Scale.of_counts(max(by_day[day].total() for day in range(days)))
    return Volume(scale, order, [(first_day + timedelta(days=day), stack) for day, stack in enumerate(stacks)])


@dataclass(slots=True)
class History:
    scale: Scale
    runs: dict[int, float]  # each retrain's place along the axis
    lines: dict[str, list[tuple[int, float]]]  # for each model, (retrain, macro F1)


def history(scores: list[tuple[int, str, float]]) -> History:
    runs = sorted({run for run, _, _ in scores})
    lines = defaultdict(list)
    for run, name, f1 in scores:
        lines[name].append((run, f1))
    places = {run: round(100 * (index + 0.5) / len(runs), 2) for index, run in enumerate(runs)}
    return History(Scale.of_scores(f1 for _, _, f1 in scores), places, lines)


def name_places(points: Map) -> dict[str, tuple[float, float]]:
    """Each sport's name goes amid its articles, and moves down until it is clear of the others."""
    places: dict[str, tuple[float, float]] = {}
    for sport in dict.fromkeys(point[1] for point in points):
        own = [(100 * x, 100 * y) for _, label, x, y in points if label == sport]
        x, y = map(median, zip(*own, strict=True))
        while any(abs(x - other_x) < 14 and abs(y - other_y) < 4 for other_x, other_y in places.values()):
            y += 1
        places[sport] = round(x, 1), round(y, 1)
    return places
