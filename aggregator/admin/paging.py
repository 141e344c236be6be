"""Pages of an admin list, without counting the whole of a large table."""

from functools import cached_property
from typing import Any

from django.core.paginator import Paginator

PAGES_AHEAD = 100


class AtLeast(int):
    """Prints as "5,050+" wherever the admin shows a count, "Select all" included."""

    def __str__(self) -> str:
        return f"{int(self):,}+"


class LookingAhead(Paginator):
    """Counts only so far past the page in view. Every row can still be reached, and "Select all" takes them all."""

    def __init__(self, rows: Any, per_page: int, page: int) -> None:
        super().__init__(rows, per_page)
        self.rows, self.most = rows, (page + PAGES_AHEAD) * per_page

    @cached_property
    def count(self) -> int:
        found = self.rows.order_by().values("pk")[: self.most + 1].count()
        return AtLeast(self.most) if found > self.most else found
