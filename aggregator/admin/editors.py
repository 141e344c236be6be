"""What the admin's lists share: editors' permissions, paging and the page that confirms a deletion."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest

from aggregator.news.paging import whole_number

MOST_FOUND = 500  # by one search
PAGES_AHEAD = 100


class AtLeast(int):
    """Prints as "5,050+" wherever the admin shows a count, "Select all" included."""

    is_more = True

    def __str__(self) -> str:
        return f"{int(self):,}+"


def count_up_to(most: int, rows: Any) -> int:
    found = rows.order_by().values("pk")[: most + 1].count()
    return AtLeast(most) if found > most else found


class LookingAhead(Paginator):
    """Counts only so far past the page in view. Every row can still be reached, and "Select all" takes them all."""

    def __init__(self, rows: Any, per_page: int, page: int) -> None:
        super().__init__(rows, per_page)
        self.rows, self.most = rows, (page + PAGES_AHEAD) * per_page

    @cached_property
    def count(self) -> int:
        return count_up_to(self.most, self.rows)


class DiscreetDeletion(admin.ModelAdmin):
    """Lists only the chosen rows. Django would list all that goes with them, readers' marks and interests too."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list[str], dict[str, int], set[str], list]:
        return [str(row) for row in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []


class EditorsAdmin(admin.ModelAdmin):
    """Any editor may see and change these rows. The pipeline adds them, and only an administrator deletes them."""

    show_full_result_count = False  # counting a whole large table on every page is slow
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_paginator(self, request: HttpRequest, queryset: Any, per_page: int, *_: Any, **__: Any) -> LookingAhead:
        return LookingAhead(queryset, per_page, max(1, whole_number(request.GET.get("p", "")[:9])))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
