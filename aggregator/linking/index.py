"""This home's search index, which follows the database's log of changes and rebuilds itself from it."""

import shutil
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from aggregator.models import Article, ArticleTag, IndexChange
from aggregator.pipeline.labelers import current_folder
from labeling.linking.index import FORMAT, ArticleIndex
from labeling.linking.models import load_models
from labeling.linking.profile import Labelled
from labeling.linking.snapshot import Snapshot

STEP = 2_000  # articles in one commit
STEP_FOR_A_READER = 200


class Position(NamedTuple):
    """The last change that the index holds."""

    change: int
    token: int


def caught_up() -> tuple[Snapshot, int]:
    """The index with every change that was committed before this call, and the id of its last change."""
    last = _last_change()
    snapshot, position = _stored()
    while position is None or position.change < last:
        with _lock():
            snapshot, position, more = _step(STEP)
        if not more:
            break
    return snapshot, position.change


def for_reading() -> ArticleIndex:
    """The index without a long wait: it lags while another process writes to it, or while it is being rebuilt."""
    snapshot, position = _stored()
    if position is None or position.change < _last_change():
        with suppress(Timeout), _lock().acquire(blocking=position is None):
            snapshot, position, more = _step(STEP_FOR_A_READER)
            if more and not any(thread.name == __name__ for thread in threading.enumerate()):
                threading.Thread(target=_catch_up_alone, name=__name__, daemon=True).start()
    return snapshot.index()


def _catch_up_alone() -> None:
    try:
        caught_up()
    finally:
        connection.close()


def _folder() -> Path:
    return settings.BACKSTORY_HOME / "index"


def _lock() -> FileLock:
    return FileLock(settings.BACKSTORY_HOME / "index.lock")


def _last_change() -> int:
    return IndexChange.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def _kind(models: Path | None) -> str:
    return f"{FORMAT}-{load_models(models).frequencies.version}"


def _stored() -> tuple[Snapshot, Position | None]:
    """The position is None when the index is missing, damaged, of another kind or from another database."""
    models = current_folder()
    snapshot = Snapshot(_folder(), "", models)
    try:
        snapshot = replace(snapshot, version=(_folder() / "position").read_text())
        kind, change, token = snapshot.version.split()
        position = Position(int(change), int(token))
        ours = not position.change or IndexChange.objects.filter(pk=position.change, token=position.token).exists()
        if ours and kind == _kind(models) and (_folder() / "meta.json").exists():
            snapshot.index()
            return snapshot, position
    except (OSError, ValueError):
        pass
    return snapshot, None


def _step(most: int) -> tuple[Snapshot, Position, bool]:
    """Apply up to `most` changes, under the lock. Also says whether there may be more."""
    snapshot, position = _stored()
    if position is None:
        shutil.rmtree(_folder(), ignore_errors=True)
        _folder().mkdir()
    after = position.change if position else 0
    waiting = IndexChange.objects.filter(pk__gt=after).order_by("pk")
    changes = list(waiting.values_list("pk", "token", "article")[:most])
    if position and not changes:
        return snapshot, position, False

    ids = list(dict.fromkeys(article for _, _, article in changes if article))
    articles = labelled_articles(ids)
    ArticleIndex(_folder(), load_models(snapshot.models).frequencies).write((pk, articles.get(pk)) for pk in ids)
    # Written after the commit: if the process dies in between, the same changes are applied again, to the same end.
    position = Position(*changes[-1][:2]) if changes else Position(0, 0)
    snapshot = replace(snapshot, version=f"{_kind(snapshot.models)} {position.change} {position.token}")
    (_folder() / "position.new").write_text(snapshot.version)
    (_folder() / "position.new").replace(_folder() / "position")
    return snapshot, position, len(changes) == most


def labelled_articles(ids: list[int]) -> dict[int, Labelled]:
    tags = defaultdict(list)
    for pk, key in ArticleTag.objects.filter(article__in=ids).order_by("rank").values_list("article", "tag__key"):
        tags[pk].append(key)
    articles = Article.objects.filter(pk__in=ids, labelling__isnull=False)
    return {
        article.pk: Labelled(
            title=article.title,
            text=article.body.text,
            time=article.date,
            vector=np.frombuffer(article.labelling.vector, "<f4"),
            dated=article.published is not None,
            url=article.url,
            kickers=[article.kicker, *article.feed_categories],
            publisher=article.publisher.slug if article.publisher else "",
            category=article.category,
            category_scores=article.labelling.category_scores,
            clickbait=article.labelling.clickbait,
            tags=tags[article.pk],
            entities=[(key, salience) for _, key, _, salience, _ in article.labelling.entities],
        )
        for article in articles.select_related("body", "labelling", "publisher").defer("labelling__tags", "excerpt")
    }
