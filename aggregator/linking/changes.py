"""Records what the index and the linker must catch up with. Call these in the transaction that makes the change."""

import secrets
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from aggregator.linking.locks import serial_transaction
from aggregator.models import Article, IndexChange, Link, Placement

CHUNK = 500
T = TypeVar("T")


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def labelled(ids: Iterable[int]) -> None:
    """These articles have new labels, or are to be linked again."""
    for chunk in chunks(ids):
        with serial_transaction("index changes"):
            changes = _log(chunk)
            dates = Article.objects.filter(pk__in=chunk).values_list("pk", "date")
            Placement.objects.bulk_create(
                [Placement(article_id=pk, date=date, change=changes[pk]) for pk, date in dates],
                update_conflicts=True,
                unique_fields=["article"],
                update_fields=["state", "date", "change"],
            )


def edited(ids: Iterable[int]) -> None:
    """What search filters these articles by has changed."""
    for chunk in chunks(ids):
        with serial_transaction("index changes"):
            _log(chunk)


def relink_those_citing(ids: list[int]) -> None:
    citing = Link.objects.filter(earlier__in=ids).values("article")
    Placement.objects.filter(pk__in=citing, state=Placement.State.LINKED).update(state=Placement.State.OUTDATED)


def _log(ids: list[int]) -> dict[int, int]:
    IndexChange.objects.filter(article__in=ids).update(article=None)
    token = secrets.randbits(31)
    changes = IndexChange.objects.bulk_create([IndexChange(article=pk, token=token) for pk in ids])
    return {pk: change.pk for pk, change in zip(ids, changes, strict=True)}


@receiver(pre_delete, sender=Placement)
def _before_deletion(instance: Placement, **_: Any) -> None:
    edited([instance.pk])
    relink_those_citing([instance.pk])


@receiver(post_delete, sender=Placement)
def _after_deletion(instance: Placement, **_: Any) -> None:
    from aggregator.linking.stories import summarise  # which loads numpy, as most commands need not

    if instance.story_id:
        with serial_transaction("stories"):
            summarise([instance.story_id])
