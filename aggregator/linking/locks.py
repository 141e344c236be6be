"""Locks that hold across every process of a site, and that a killed process gives up."""

from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock


@contextmanager
def serial_transaction(name: str) -> Iterator[None]:
    """A transaction that waits for any other of that name to commit. On SQLite every transaction does."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            _call("pg_advisory_xact_lock", name)
        yield


@contextmanager
def site_lock(name: str) -> Iterator[None]:
    """For work that is too long for one transaction."""
    if connection.vendor != "postgresql":
        with FileLock(settings.BACKSTORY_HOME / f"{name}.lock"):
            yield
        return
    _call("pg_advisory_lock", name)
    try:
        yield
    finally:
        _call("pg_advisory_unlock", name)


def _call(function: str, name: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [crc32(name.encode())])
