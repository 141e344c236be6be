"""Storylines: the articles of one running matter, such as a war, an outbreak or a trial."""

from __future__ import annotations

from datetime import datetime, timedelta

from django.db import models
from django.db.models import Q

from aggregator.models.articles import Article, index_where_set
from aggregator.models.audience import EVERYONE, ByArticlesAudience, ByAudience, Sight

ALIVE_FOR = timedelta(days=7)  # after its latest article


class Storylines(ByAudience["Storyline"]):
    def seen_with(self, sight: Sight) -> Q:
        """An article that a reader has saved from a private source does not open its storyline to them."""
        return Q(audience__in=sight.audiences)

    def alive(self, at: datetime) -> models.QuerySet[Storyline]:
        """Those with news in the week before `at` or since, the most covered of late first. Strands are left out."""
        return self.filter(parent=None, last_published__gte=at - ALIVE_FOR).order_by("-momentum", "id")

    def current(self, pk: int) -> Storyline:
        """The storyline, or the one that it was merged into."""
        storyline = self.select_related("merged_into").get(pk=pk)
        return storyline.merged_into or storyline


class Storyline(models.Model):
    """With a `parent` it is a strand, and has none of its own. One that was merged has no articles and no dates."""

    name = models.CharField(max_length=200)
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, db_index=False, related_name="strands")
    # Always one that is not itself merged.
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, db_index=False, related_name="merged"
    )
    audience = models.BigIntegerField(default=EVERYONE)  # that of all its articles
    lead = models.ForeignKey(Article, models.SET_NULL, null=True, blank=True, related_name="+")  # typical and recent
    first_published = models.DateTimeField(null=True, blank=True)
    last_published = models.DateTimeField(null=True, blank=True)
    size = models.PositiveIntegerField(default=0)  # articles, with those of its strands
    momentum = models.FloatField(default=0)  # orders storylines by recent coverage, and never needs refreshing
    edited = models.BooleanField(default=False)  # an editor made, named or merged it, so no model merges it away
    renamed = models.BooleanField(default=False)  # by an editor, so the name stays
    size_when_named = models.PositiveIntegerField(default=0)

    objects = Storylines()

    class Meta:
        indexes = [
            models.Index(fields=["-last_published"], name="storyline_alive", condition=Q(parent=None)),
            index_where_set("parent", "storyline_strands"),
            index_where_set("merged_into", "storyline_merged"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/storyline/{self.pk}/"

    def members(self) -> models.QuerySet[Membership]:
        """Newest first. A storyline's include those of its strands."""
        rows = Membership.objects.filter(strand=self) if self.parent_id else Membership.objects.filter(storyline=self)
        return rows.order_by("-date", "-article_id")


class Membership(models.Model):
    """An article's place in a storyline. Most articles have none."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="membership")
    storyline = models.ForeignKey(Storyline, models.CASCADE, db_index=False, related_name="memberships")  # no strand
    strand = models.ForeignKey(Storyline, models.SET_NULL, null=True, blank=True, db_index=False, related_name="+")
    date = models.DateTimeField()  # the article's, so that a storyline's page is one index range
    audience = models.BigIntegerField(default=EVERYONE)

    objects = ByArticlesAudience["Membership"]()

    class Meta:
        indexes = [
            models.Index(fields=["storyline", "-date", "-article"], name="membership_by_storyline"),
            models.Index(fields=["strand", "-date", "-article"], name="membership_by_strand"),
        ]

    def __str__(self) -> str:
        return f"{self.article_id} in storyline {self.storyline_id}"


class StoredThread(models.Model):
    """See labeling.storylines.threads. Memberships follow from these, and no page reads them."""

    gist = models.BinaryField(default=b"")  # empty until it is worked out again from the articles
    size = models.PositiveIntegerField(default=0)
    under = models.ForeignKey("self", models.SET_NULL, null=True, related_name="hanging")
    # The storyline or strand that it stands for, once it runs. Several stand for one that editors merged.
    storyline = models.ForeignKey(Storyline, models.SET_NULL, null=True, related_name="threads")

    def __str__(self) -> str:
        return f"Thread {self.pk}"


class ThreadPlace(models.Model):
    """Every article that has been grouped has one. With no thread, it is in no storyline."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="thread_place")
    thread = models.ForeignKey(StoredThread, models.SET_NULL, null=True, related_name="places")
    digest = models.BigIntegerField(null=True)  # its placement's, when it was grouped
    by_editor = models.BooleanField(default=False)  # so no model moves it

    def __str__(self) -> str:
        return f"{self.article_id} in thread {self.thread_id}"
