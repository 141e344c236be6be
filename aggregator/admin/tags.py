"""Banning and merging tags across the site, and undoing either."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Max, QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest
from django.utils.text import slugify

from aggregator.admin.editors import MOST_FOUND, EditorsAdmin
from aggregator.articles import corrections
from aggregator.errors import BackstoryError
from aggregator.index.search import search
from aggregator.models import ArticleTag, Tag

NEWEST_READ, ARTICLES_READ = 20_000, 200


def _worth_reading(text: str) -> QuerySet[Tag, Any]:
    """A large site has millions. These are the newest, those that start so, and those of articles that say it."""
    ids = Tag._base_manager.values("pk")
    newest = ids.filter(pk__gt=(ids.aggregate(last=Max("pk"))["last"] or 0) - NEWEST_READ, name__icontains=text)
    starting = ids.filter(slug__gte=slugify(text, allow_unicode=True)).order_by("slug")[:MOST_FOUND]
    used = ArticleTag.objects.filter(article__in=search(text, limit=ARTICLES_READ).ids).values("tag")
    return newest.union(ids.filter(pk__in=starting), used)


@admin.register(Tag)
class TagAdmin(EditorsAdmin):
    list_display = readonly_fields = fields = ("name", "banned", "merged_into")
    list_filter = ["banned", ("merged_into", admin.EmptyFieldListFilter)]
    list_select_related = ["merged_into"]
    search_fields = ["name"]
    ordering = ["-pk"]
    actions = ["merge", "ban", "restore"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the next labelling would bring it back: a ban is what lasts

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not search_term.strip():
            return queryset, False
        text = search_term.strip()
        closest = queryset.filter(pk__in=_worth_reading(text), name__icontains=text).order_by(Length("name"))
        return queryset.filter(pk__in=list(closest.values_list("pk", flat=True)[:MOST_FOUND])), False

    def view_on_site(self, tag: Tag) -> str:
        return tag.get_absolute_url()

    @admin.action(description="Merge into the most used of them", permissions=["change"])
    def merge(self, request: HttpRequest, tags: QuerySet[Tag]) -> None:
        into, *others = tags.annotate(uses=Count("rows")).order_by("-uses", "pk")
        try:
            for tag in others:
                corrections.merge_tags(tag, into)
        except BackstoryError as refusal:
            messages.error(request, str(refusal))
        else:
            messages.info(request, f"Merged into “{into}”." if others else "Select two or more tags to merge.")

    @admin.action(description="Ban", permissions=["change"])
    def ban(self, request: HttpRequest, tags: QuerySet[Tag]) -> None:
        for tag in tags:
            corrections.ban_tag(tag)
        messages.success(request, "Banned across the site.")

    @admin.action(description="Undo a ban or merge", permissions=["change"])
    def restore(self, request: HttpRequest, tags: QuerySet[Tag]) -> None:
        for tag in tags:
            corrections.restore_tag(tag)
        messages.success(request, "Restored.")
