"""Sort many texts on several cores, and redo the answers of a sorter that is no longer served."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

from crawler.pool import Pool
from sportsdesk import serving
from sportsdesk.desk import Desk
from sportsdesk.serving import Serving, Text
from store import articles
from store.database import Database

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_HELPERS = 3  # each holds its own copy of the model
BATCHES_AHEAD = 2  # for each helper
SECONDS_PER_BATCH = 300
RESORT_BATCH = 500

_helper: Serving | None = None  # in a helper process


def sort_batches(
    own: Serving,
    db: Database,
    batches: Iterable[list[Item]],
    text_of: Callable[[Item], Text],
    work: Callable[[Serving, Database, list[Text]], Result],
    *,
    take_a_share: bool = True,
) -> Iterator[tuple[list[Item], Result]]:
    """Each batch with its result, in order. Helpers start only for more than one batch.

    With `take_a_share`, this process sorts too whenever they have enough to do.
    """
    rest = iter(batches)
    first = list(islice(rest, 2))
    helpers = min((os.cpu_count() or 1) - 1, MAX_HELPERS) if first[1:] else 0
    ahead = BATCHES_AHEAD * helpers
    pending: deque[tuple[list[Item], Future[Result]]] = deque()

    def oldest() -> tuple[list[Item], Result]:
        """What a helper failed at is done here, where any error can be told properly."""
        batch, result = pending.popleft()
        return batch, work(own, db, list(map(text_of, batch))) if result.exception() else result.result()

    with Pool(SECONDS_PER_BATCH, max(helpers, 1)) as pool:
        for batch in chain(first, rest):
            texts, busy = list(map(text_of, batch)), sum(not result.done() for _, result in pending)
            if helpers and (busy < ahead or not take_a_share):
                pending.append((batch, pool.submit(_as_helper, own.desk, work, texts)))
            else:
                pending.append((batch, Future()))
                pending[-1][1].set_result(work(own, db, texts))
            while pending and (pending[0][1].done() or len(pending) > 3 * ahead):
                yield oldest()
        while pending:
            yield oldest()


def resort(own: Serving, db: Database, tell: Callable[[str], None] = lambda _: None) -> int:
    """Redo every answer that another sorter gave, and return how many."""
    done = 0
    while stale := articles.sorted_otherwise(db, serving.stamp(own.desk, db)):
        parts = (stale[start : start + RESORT_BATCH] for start in range(0, len(stale), RESORT_BATCH))
        batches = (list(articles.texts(db, ids)) for ids in parts)
        for rows, (stamp, answers) in sort_batches(own, db, batches, lambda row: row[1:], Serving.sort):
            with db.writing():
                # A crawl may have brought an article's body, and its answer, in the meantime.
                today = {row[0]: row for row in articles.texts(db, [row[0] for row in rows])}
                pairs = zip(rows, answers, strict=True)
                articles.save_answers(
                    db, stamp, [(row[0], *answer) for row, answer in pairs if today.get(row[0]) == row]
                )
            done += len(rows)
            tell(f"Sorted {done:,} articles again")
    return done


def _as_helper(desk: Desk, work: Callable[[Serving, Database, list[Text]], Result], texts: list[Text]) -> Result:
    global _helper
    _helper = _helper or Serving(desk)
    with closing(Database(desk.database, read_only=True)) as db:
        return work(_helper, db, texts)
