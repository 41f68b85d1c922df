"""Copies of one story, found through an index of their MinHash sketches."""

import struct

from store.database import Database

KEYS = 6  # copies that share half their phrases share one of six keys 98 times in 100
NEWEST_PER_KEY = 6  # a stock phrase can key any number of articles; this keeps a look-up's cost level

_CANDIDATES = "select id, story, sketch from sketches join articles using (id) where id in ({})".format(
    " union all ".join(
        [f"select * from (select article from sketch_keys where key = ? order by article desc limit {NEWEST_PER_KEY})"]
        * KEYS
    )
)


def candidates(db: Database, sketch: bytes) -> list[tuple[int, int, bytes]]:
    """(article, its story, its sketch) for the articles that may be copies."""
    return db.run(_CANDIDATES, keys(sketch)).fetchall()


def join(db: Database, article: int, story: int, sketch: bytes | None) -> None:
    db.run("update articles set story = ? where id = ?", [story, article])
    if sketch:
        db.run("insert into sketches values (?, ?)", [article, sketch])
        db.conn.executemany("insert or ignore into sketch_keys values (?, ?)", [(k, article) for k in keys(sketch)])


def forget(db: Database, article: int) -> None:
    if sketch := db.value("select sketch from sketches where id = ?", [article]):
        db.run("delete from sketches where id = ?", [article])
        db.conn.executemany(
            "delete from sketch_keys where key = ? and article = ?", [(k, article) for k in keys(sketch)]
        )


def keys(sketch: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"<{KEYS}i", sketch)
