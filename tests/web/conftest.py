"""A site full of the sample articles, and the people who visit it."""

import copy
import itertools
import re
import shutil
from collections import defaultdict
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.test import Client, override_settings
from django.utils import timezone
from lxml import html
from playwright.sync_api import sync_playwright

from aggregator.articles import life
from aggregator.models import Article, Body, Placement, Source, Story
from aggregator.pipeline import samples
from aggregator.pipeline.draining import drain
from aggregator.readers import folders
from labeling.articles import read_article

PASSWORD = "a long enough phrase"


class Person(Client):
    """A client that opens pages and presses their buttons, CSRF tokens and all."""

    def __init__(self, name=None, **role):
        super().__init__(enforce_csrf_checks=True, headers={"host": "localhost"})
        self.user = name and User.objects.create_user(name, password=PASSWORD, **role)
        if self.user:
            self.force_login(self.user)

    def open(self, address, **query):
        response = self.get(str(address), query, follow=True)
        assert response.status_code == 200, f"{address} answered {response.status_code}"
        return Page(response)

    def send(self, address, page="/", follow=True, **fields):
        """Post a form as a browser on `page` would."""
        self.cookies["backstory_csrf"] = token = "t" * 32
        headers = {"referer": f"http://localhost{page}"}
        return self.post(address, {"csrfmiddlewaretoken": token, **fields}, follow=follow, headers=headers)

    def submit(self, address, page="/", **fields):
        return Page(self.send(address, page, **fields))


class Page:
    def __init__(self, response):
        self.response, self.tree = response, html.fromstring(response.content.decode())
        self.path = response.request["PATH_INFO"]
        self.text = " ".join(self.tree.find("body").text_content().split())

    def texts(self, xpath):
        return [" ".join(getattr(node, "text_content", lambda n=node: n)().split()) for node in self.tree.xpath(xpath)]

    def under(self, heading, xpath="//a"):
        return self.texts(f"//*[h2[normalize-space()='{heading}']]{xpath}")

    def href(self, text):
        return self.tree.xpath("//main//a[normalize-space()=$text]/@href", text=text)[0]

    @property
    def headlines(self):
        return self.texts("//*[@class='headline']")


@pytest.fixture(scope="session")
def _processed_samples(_offline, django_db_setup, django_db_blocker, tmp_path_factory):
    """The rows and the index that the real pipeline makes of the samples, made once."""
    home = tmp_path_factory.mktemp("samples")
    with django_db_blocker.unblock(), override_settings(BACKSTORY_HOME=home), transaction.atomic():
        samples.load_if_new()
        drain()
        models = apps.get_app_config("aggregator").get_models()
        tables = {model: rows for model in models if (rows := list(model.objects.all()))}
        transaction.set_rollback(True)
    return home, tables


@pytest.fixture
def news(_processed_samples, db, settings):
    """Fills the site with the samples. Called with the start of a headline, it gives that article."""
    home, tables = _processed_samples
    shutil.copytree(home, settings.BACKSTORY_HOME, dirs_exist_ok=True)
    with transaction.atomic(), connection.cursor() as cursor:
        for model, rows in tables.items():
            model.objects.all().delete()
            model.objects.bulk_create(map(copy.copy, rows))
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables)):
            cursor.execute(statement)
    return lambda start: Article.objects.get(title__startswith=start)


@pytest.fixture
def arrive(news, site):
    """Adds an article, published now, to the samples."""

    def store(**fields):
        Article.objects.update(is_sample=False)  # or they would make way for it
        return site.store([{"publisher": "Late News", "published": timezone.now().isoformat(), **fields}])[0]

    return store


@pytest.fixture
def person(db):
    """Makes a signed-in reader from a name, or a visitor from none."""
    return Person


@pytest.fixture
def visitor(person):
    return person()


@pytest.fixture
def reader(person):
    return person("rosa")


@pytest.fixture
def editor(person):
    return person("edwin", is_staff=True)


@pytest.fixture
def administrator(person):
    return person("ada", is_staff=True, is_superuser=True)


@pytest.fixture
def public(settings):
    """The site has a public address."""
    settings.SITE_IS_LOCAL = False
    return settings


@pytest.fixture
def waiting(db):
    """An article that no worker has labelled yet."""
    row = next(row for row in samples.articles() if row["title"].startswith("Eastport Rovers win"))
    life.store([life.NewArticle(read_article(row))], is_sample=True, is_imported=True)
    return Article.objects.get()


@pytest.fixture
def feed(reader):
    """Gives `reader` a source whose articles have these headlines, each a minute older than the last one made."""
    minutes, stories = itertools.count(1), defaultdict(Story.objects.create)

    def make(name, folder, *titles, story=None, copy=False, days_ago=0):
        now = timezone.now()
        source = Source.objects.create(url="http://127.0.0.1:9/", title=name, owner="readers", last_polled_at=now)
        subscription = reader.user.subscriptions.create(source=source, is_own=True)
        if folder:
            subscription.folders.add(folders.folder_at(reader.user, folders.typed_path(folder)))
        for title in titles:
            original = Article.objects.get(title=title) if copy else None
            date = now - timedelta(days=days_ago, minutes=next(minutes))
            article = Article.objects.create(public_id=f"{name} {title}", title=title, date=date, arrived_at=now)
            Body.objects.create(article=article, text=f"The whole of {title}")
            Placement.objects.create(article=article, story=stories[story or article], copy_of=original)
            source.listings.create(article=article)
        return source

    return make


@pytest.fixture(scope="module")
def chromium(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def browse(chromium, live_server):
    """Opens a tab, signed in as a person if one is given. Any script error or refused resource fails the test."""
    contexts, complaints = [], []

    def open_tab(person=None, **options):
        contexts.append(context := chromium.new_context(base_url=live_server.url, **options))
        context.route(re.compile(r"^https?://(?!localhost|127\.)"), lambda route: route.abort())
        if person:
            session = person.cookies["backstory_session"]
            context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        tab = context.new_page()
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert complaints == []
