"""The page that confirms a deletion."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest


class DiscreetDeletion(admin.ModelAdmin):
    """Lists only the chosen rows. Django would list all that goes with them, readers' marks and interests too."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list[str], dict[str, int], set[str], list]:
        return [str(row) for row in objs], {str(self.opts.verbose_name_plural): len(objs)}, set(), []
