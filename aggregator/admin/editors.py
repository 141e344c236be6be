"""What staff accounts may do without being given permissions one by one."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class EditorsAdmin(admin.ModelAdmin):
    """Any editor may see and change these rows. The pipeline adds them, and only an administrator deletes them."""

    show_full_result_count = False  # counting a whole large table on every page is slow
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
