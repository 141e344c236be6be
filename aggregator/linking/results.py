"""The fields that linking adds to an exported article."""

from collections.abc import Iterable
from typing import Any

from aggregator.models import Link, Placement


def link_fields(ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    fields: dict[int, dict[str, Any]] = {pk: {"background": [], "story": None} for pk in ids}
    links = Link.objects.filter(article__in=fields).order_by("article", "rank")
    for pk, id_, is_number in links.values_list("article", "earlier__public_id", "earlier__public_id_is_number"):
        fields[pk]["background"].append(int(id_) if is_number else id_)
    for pk, story in Placement.objects.filter(pk__in=fields, story__isnull=False).values_list("pk", "story"):
        fields[pk]["story"] = str(story)
    return fields
