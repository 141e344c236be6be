"""The tables."""

import pytest
from django.db import connection
from django.utils import timezone

from aggregator.articles import copies
from aggregator.models import Placement, Storyline


def test_every_change_to_a_model_has_its_migration(backstory):
    assert backstory("makemigrations", "--check", "--dry-run").stdout == "No changes detected\n"


@pytest.mark.parametrize(
    ("rows", "index"),
    [
        (lambda: copies.originals().filter(placement__story__in=range(50)), "placement_story_id"),
        (lambda: Placement.objects.filter(copy_of__in=range(50)), "placement_copies"),
        (lambda: Storyline.objects.alive(timezone.now()), "storyline_alive"),
        (lambda: Storyline.objects.filter(parent__in=range(50)), "storyline_strands"),
    ],
)
def test_sqlite_does_not_read_a_whole_table_to_find_the_rows_with_no_original_or_parent(db, rows, index):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL plans by what the table holds")
    assert index in rows().explain()
