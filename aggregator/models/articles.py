"""Articles. The row that lists read is small; the text and the model's answer have tables of their own."""

from __future__ import annotations

from django.db import models
from django.db.models import Q
from django.utils import timezone

from aggregator.models.audience import EVERYONE, ByAudience, ByUse
from labeling.results import CATEGORIES

CATEGORY_CHOICES = [(name, name) for name in CATEGORIES]


class Stage(models.IntegerChoices):
    """The last step that an article has finished. See aggregator.articles.life."""

    STORED = 0
    SCRAPED = 10
    LABELLED = 20
    INDEXED = 25
    LINKED = 30


class TextFrom(models.TextChoices):
    BETTER = "", "Whichever is better"
    PAGE = "page", "Always the page"
    FEED = "feed", "Always the feed"


def index_where_set(field: str, name: str) -> models.Index:
    """For a field that is nearly always null. SQLite would take a whole index for a quick way to find those rows."""
    return models.Index(fields=[field], name=name, condition=Q(**{f"{field}__isnull": False}))


class Claimable(models.Model):
    """See aggregator.runtime.claims."""

    claim = models.CharField(max_length=120, blank=True)  # who is working on it
    claimed_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True


class Publisher(models.Model):
    name = models.CharField(max_length=200, unique=True)
    slug = models.SlugField(max_length=120, unique=True, allow_unicode=True)

    USED_BY = "article"
    objects = ByUse["Publisher"]()

    def __str__(self) -> str:
        return self.name


class Job(models.Model):
    """Articles that were imported or sent back together. Fresh news goes ahead of them."""

    description = models.CharField(max_length=200)
    total = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.description


class Heartbeat(models.Model):
    """When any worker last finished a piece of one kind of work."""

    work = models.CharField(max_length=20, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.work


def cut_at_a_word(text: str, length: int) -> str:
    """Text in a script without spaces is cut where it stands."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length // 2, length)
    return text[: space if space > 0 else length].rstrip(",;:、，") + "…"


class Article(Claimable):
    # The `id` of results: the one that it was imported with, or else ours. Page addresses use the primary key.
    public_id = models.CharField(max_length=500, unique=True)
    public_id_is_number = models.BooleanField(default=False)
    title = models.TextField(blank=True)
    excerpt = models.TextField(blank=True)
    url = models.TextField(blank=True)
    url_key = models.CharField(max_length=32, blank=True)  # the same for every spelling of the address
    page_key = models.CharField(max_length=32, blank=True)  # likewise, of where its page says or turned out that it is
    author = models.CharField(max_length=200, blank=True)
    image_url = models.TextField(blank=True)
    publisher = models.ForeignKey(Publisher, models.PROTECT, null=True, blank=True, db_index=False)
    kicker = models.TextField(blank=True)
    feed_categories = models.JSONField(default=list, blank=True)
    declared_language = models.CharField(max_length=35, blank=True, db_default="")  # by its feed, page or file: "fr-CA"
    published = models.DateTimeField(null=True, blank=True)  # as its publisher gave it
    date = models.DateTimeField(default=timezone.now)  # what lists sort by: `published`, or when it was stored
    stored_at = models.DateTimeField(default=timezone.now)
    audience = models.BigIntegerField(default=EVERYONE)  # see aggregator.models.audience
    is_sample = models.BooleanField(default=False)
    is_imported = models.BooleanField(default=False)  # its address is fetched only when someone asks
    is_summary = models.BooleanField(default=False)  # the text is, or may well be, only a part of the article
    scrape_note = models.TextField(blank=True)  # why its page's text was not taken
    text_from = models.CharField(max_length=10, blank=True, choices=TextFrom)  # as its source's owner chose
    site = models.CharField(max_length=300, blank=True)  # the Site that its page is on, if we are to fetch it
    fetch_at = models.DateTimeField(null=True, blank=True)  # a page that failed is tried again after labelling
    fetch_tries = models.PositiveSmallIntegerField(default=0)
    scraped_at = models.DateTimeField(null=True, blank=True)  # when the text last came from the page

    category = models.CharField(max_length=40, blank=True, choices=CATEGORY_CHOICES)  # with any correction applied
    language = models.CharField(max_length=8, blank=True, db_default="")  # ISO 639-1; empty until it is known
    awaits_model = models.BooleanField(default=False, db_default=False)  # the one for other languages
    english = models.BooleanField(default=True)
    truncated = models.BooleanField(default=False)
    model_version = models.CharField(max_length=100, blank=True)  # empty until it is first labelled

    stage = models.PositiveSmallIntegerField(choices=Stage, default=Stage.STORED)
    due_at = models.DateTimeField(null=True, blank=True)  # since when it has waited for its next step
    arrived_at = models.DateTimeField(null=True, blank=True)  # when it was first linked
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, db_index=False, related_name="articles")

    objects = ByAudience["Article"]()

    class Meta:
        indexes = [
            models.Index(fields=["-date", "-id"], name="article_newest"),
            models.Index(fields=["category", "-date", "-id"], name="article_by_category"),
            models.Index(fields=["publisher", "-date", "-id"], name="article_by_publisher"),
            models.Index(fields=["model_version", "-date", "-id"], name="article_by_version"),
            models.Index(fields=["stage", "-date", "-id"], name="article_by_stage"),
            models.Index(fields=["url_key"], name="article_by_url"),
            models.Index(fields=["page_key"], name="article_by_page"),
            models.Index(fields=["stage", "job", "due_at"], name="article_waiting", condition=Q(due_at__isnull=False)),
            models.Index(fields=["site", "fetch_at"], name="article_to_fetch", condition=Q(fetch_at__isnull=False)),
            models.Index(fields=["job", "due_at"], name="article_in_job", condition=Q(job__isnull=False)),
            models.Index(fields=["claim"], name="article_claimed", condition=Q(claimed_until__isnull=False)),
            models.Index(
                fields=["date", "id"], name="article_to_link", condition=Q(stage__gte=20, due_at__isnull=False)
            ),
            models.Index(fields=["date"], name="article_arrived", condition=Q(arrived_at__isnull=False)),
            models.Index(fields=["stage"], name="article_failed", condition=~Q(error="")),
            models.Index(fields=["id"], name="article_not_scraped", condition=~Q(scrape_note="")),
            models.Index(fields=["id"], name="article_samples", condition=Q(is_sample=True)),
            models.Index(fields=["-date"], name="article_awaits_model", condition=Q(awaits_model=True)),
        ]

    def __str__(self) -> str:
        return self.title or cut_at_a_word(self.excerpt, 80) or self.public_id

    def get_absolute_url(self) -> str:
        return f"/article/{self.pk}/"

    @property
    def result_id(self) -> str | int:
        return int(self.public_id) if self.public_id_is_number else self.public_id

    @property
    def is_labelled(self) -> bool:
        """Whether it has labels to show. It keeps them while it is reprocessed."""
        return bool(self.model_version)


class Body(models.Model):
    """What an article says. Every article has one."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="body")
    text = models.TextField(blank=True)  # one paragraph a line
    html = models.TextField(blank=True)  # sanitised; empty if it came as plain text
    enclosures = models.JSONField(default=list, blank=True)  # each with the fields of labeling's Enclosure

    def __str__(self) -> str:
        return self.text[:80]
