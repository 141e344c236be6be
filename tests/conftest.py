"""Gives every test a site of its own, and keeps the suite off the network."""

import os
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import django
import pytest
from pytest_socket import socket_allow_hosts
from servers import INITDB, PostgreSQL, Redis

SHARED = Path(__file__).parents[2] / "shared"
SLOW_FIXTURES = {"chromium", "installations", "upgraded", "trainable", "shared"}
SUITE_HOME = tempfile.mkdtemp(prefix="backstory-tests-")

# Whatever site the developer runs, the suite must not touch it.
for name in list(os.environ):
    if name.startswith(("BACKSTORY_", "NEWSAPI_", "DATABASE_URL", "REDIS_URL")) and name != "BACKSTORY_MODELS":
        del os.environ[name]
# TEST_DATABASE=postgresql runs the suite on a server of its own.
on_postgresql = os.environ.get("TEST_DATABASE") == "postgresql"
SUITE_SERVER = PostgreSQL(next(filter(None, map(shutil.which, INITDB)))) if on_postgresql else None
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command that a test runs compiles the project afresh
os.environ |= {
    "BACKSTORY_HOME": SUITE_HOME,
    "BACKSTORY_ALLOW_NETWORKS": "127.0.0.0/8",
    "DATABASE_URL": SUITE_SERVER.url if SUITE_SERVER else "",
    "DJANGO_SETTINGS_MODULE": "aggregator.settings",
    "DJANGO_ALLOW_ASYNC_UNSAFE": "1",  # Playwright keeps an event loop running in the tests' thread
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
django.setup()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Marks the slow tests. A run on PostgreSQL leaves out those in a browser, and those that never use it."""
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")
    if not on_postgresql:
        return

    def depends_on_it(item):
        uses_it = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db")
        return uses_it and "chromium" not in item.fixturenames

    config.hook.pytest_deselected(items=[item for item in items if not depends_on_it(item)])
    items[:] = filter(depends_on_it, items)


def pytest_unconfigure():
    shutil.rmtree(SUITE_HOME, ignore_errors=True)
    if SUITE_SERVER:
        SUITE_SERVER.remove()


@pytest.fixture(scope="session", autouse=True)
def _offline():
    from labeling.text.multilingual import fetch_multilingual
    from labeling.text.vectors import fetch_model

    fetch_model()
    fetch_multilingual()
    os.environ["HF_HUB_OFFLINE"] = "1"
    look_up = socket.getaddrinfo

    def without_dns(host, port, family=0, type=0, proto=0, flags=0):
        return look_up(host, port, family, type, proto, flags | (host != "localhost") * socket.AI_NUMERICHOST)

    socket.getaddrinfo = without_dns


@pytest.fixture(autouse=True)
def _own_home(_offline, settings, tmp_path_factory):
    socket_allow_hosts(["127.0.0.0/8", "::1"], allow_unix_socket=True)
    settings.BACKSTORY_HOME = tmp_path_factory.mktemp("home")
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture(scope="session")
def shared():
    """The folder of data sets, which a clone may not have. Without it the test skips, or fails under CI."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared is missing")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """Finds a program by any of its names. Where it is missing, the test skips, or fails under CI."""

    def find(*names):
        for path in filter(None, map(shutil.which, names)):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")

    return find


@pytest.fixture
def trainable():
    if not find_spec("fastai"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the train extra is not installed")


@pytest.fixture
def redis(program, tmp_path):
    server = Redis(program("redis-server", "valkey-server"), tmp_path)
    yield server
    server.stop()


@pytest.fixture
def postgresql(program):
    server = PostgreSQL(program(*INITDB))
    yield server
    server.remove()


@pytest.fixture
def site(db, monkeypatch):
    from sites import Site

    monkeypatch.setattr("aggregator.fetching.politeness.SPACING_SECONDS", 0)
    return Site()


@pytest.fixture
def publishers():
    """Starts another publisher at each call."""
    from publisher import Publisher

    started = []

    def start(host="127.0.0.1", port=0):
        try:
            started.append(Publisher(host, port))
        except OSError:
            if host == "127.0.0.1":
                raise
            pytest.skip(f"{host} is not a loopback address here")  # macOS has only one by default
        return started[-1]

    yield start
    for one in started:
        one.close()


@pytest.fixture
def publisher(publishers):
    return publishers()


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    from sites import Installation

    new = Installation(tmp_path_factory.mktemp("new"))
    assert new.export() == []
    return new.home / "backstory.sqlite3"


@pytest.fixture
def installations(_empty_database, tmp_path):
    """Makes another home, with the given environment, at each call. Its tables are copied, which saves seconds."""
    from sites import Installation

    made = []

    def make(**environment):
        made.append(Installation(tmp_path / f"home-{len(made)}", **environment))
        if "DATABASE_URL" not in environment:
            made[-1].home.mkdir()
            shutil.copy(_empty_database, made[-1].home)
        return made[-1]

    yield make
    for one in made:
        one.close()


@pytest.fixture
def backstory(transactional_db, capfd, monkeypatch):
    """Runs the command in this process, on the suite's database, and gives its status, output and messages."""
    from aggregator.cli import main

    monkeypatch.setattr("aggregator.fetching.politeness.SPACING_SECONDS", 0)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def labeler():
    """The shipped labeller, which the whole suite shares."""
    from aggregator.runtime.analysis import load_labeler

    return load_labeler(None)
