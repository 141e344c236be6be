"""Copies the SQLite site in BACKSTORY_HOME, and grows its tables by repeating its articles further back in time.

    python -m benchmarks.large_site FOLDER [--articles 500000]

It is for timing the queries of pages. The copies have shortened text and no vectors, and are not in the search index.
"""

import shutil
import sqlite3
from argparse import ArgumentParser
from pathlib import Path

from aggregator import home

DATABASE = "backstory.sqlite3"
# SQL for a column of the n-th copy, in which @ is the original value. Other columns are copied as they are.
KEY, DATE, UNIQUE = "@ + n * :stride", "datetime(@, (-n * :days) || ' days')", "@ || ' ' || n"
CHANGES = {
    "article": {"id": KEY, "public_id": UNIQUE, "url_key": UNIQUE, "date": DATE, "published": DATE, "job_id": "NULL"},
    "body": {"article_id": KEY, "text": "substr(@, 1, 200)"},
    "labelling": {"article_id": KEY, "vector": "x''", "tags": "'[]'", "entities": "'[]'"},
    "articletag": {"id": "NULL", "article_id": KEY, "date": DATE},
    "articleentity": {"id": "NULL", "article_id": KEY, "date": DATE},
    "story": {"id": KEY, "lead_id": KEY, "merged_into_id": KEY, "first_published": DATE, "last_published": DATE},
    "placement": {"article_id": KEY, "story_id": KEY, "copy_of_id": KEY, "date": DATE, "neighbours": "x''"},
    "link": {"id": "NULL", "article_id": KEY, "earlier_id": KEY},
}


def repeat(database: sqlite3.Connection, table: str, changes: dict[str, str], values: dict[str, int]) -> None:
    columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    selected = ", ".join(changes.get(name, "@").replace("@", f'original."{name}"') for name in columns)
    declared = "SELECT name, sql FROM sqlite_master WHERE tbl_name = ? AND type = 'index' AND sql IS NOT NULL"
    indexes = database.execute(declared, [table]).fetchall()
    for name, _ in indexes:  # building one afresh is many times faster than keeping it up
        database.execute(f'DROP INDEX "{name}"')
    database.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table}")
    database.execute(f"INSERT INTO {table} SELECT {selected} FROM copies CROSS JOIN original", values)
    database.execute("DROP TABLE original")
    for _, statement in indexes:
        database.execute(statement)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, to use as BACKSTORY_HOME")
    parser.add_argument("--articles", type=int, default=500_000)
    options = parser.parse_args()
    shutil.copytree(home.locate(), options.folder)
    database = sqlite3.connect(options.folder / DATABASE, isolation_level=None)
    database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TEMP TABLE copies (n)")
    count, stride, days = database.execute(
        "SELECT count(*), max(max(id), (SELECT max(id) FROM aggregator_story)),"
        " CAST(julianday(max(date)) - julianday(min(date)) AS INT) + 1 FROM aggregator_article"
    ).fetchone()
    database.executemany("INSERT INTO copies VALUES (?)", [[n] for n in range(1, -(-options.articles // count))])
    for table, changes in CHANGES.items():
        repeat(database, f"aggregator_{table}", changes, {"stride": stride, "days": days})
    database.close()


if __name__ == "__main__":
    main()
