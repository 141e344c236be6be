"""How articles relate: background links, stories and copies, and the log that each machine's index follows."""

from __future__ import annotations

from django.db import models

from aggregator.models.articles import Article, index_where_set
from aggregator.models.audience import EVERYONE, ByLeadsAudience


class Link(models.Model):
    """`earlier` is among the best candidates for the background of `article`."""

    article = models.ForeignKey(Article, models.CASCADE, db_index=False, related_name="background_links")
    earlier = models.ForeignKey(Article, models.CASCADE, related_name="later_links")
    rank = models.PositiveSmallIntegerField()  # 0 is the best
    score = models.FloatField()  # the chance that an editor would have linked it
    # The judge's verdict. Release 0.1 stored none: read it through aggregator.articles.verdicts.
    explains = models.BooleanField(null=True)
    is_related = models.BooleanField(null=True)  # it has at least the same subject

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "rank"], name="one_link_per_rank")]

    def __str__(self) -> str:
        return f"{self.article_id} after {self.earlier_id}"


class Story(models.Model):
    """The articles on one event. One that was merged keeps its id, has no articles and leads to the other."""

    lead = models.ForeignKey(Article, models.SET_NULL, null=True, blank=True, related_name="+")  # the most typical
    first_published = models.DateTimeField(null=True, blank=True)
    last_published = models.DateTimeField(null=True, blank=True)
    size = models.PositiveIntegerField(default=0)
    viewpoints = models.PositiveIntegerField(default=0)  # publishers with a text of their own
    edited = models.BooleanField(default=False)  # an editor split or merged it, so it only takes new articles
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="merged")
    audience = models.BigIntegerField(default=EVERYONE)  # that of all its articles

    objects = ByLeadsAudience["Story"]()

    class Meta:
        verbose_name_plural = "stories"
        indexes = [models.Index(fields=["-last_published", "-id"], name="story_newest")]

    def __str__(self) -> str:
        return str(self.lead or f"Story {self.pk}")

    def get_absolute_url(self) -> str:
        return f"/story/{self.pk}/"


class Placement(models.Model):
    """Where an indexed article stands among the others."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="placement")
    story = models.ForeignKey(Story, models.SET_NULL, null=True, blank=True, related_name="placements")
    copy_of = models.ForeignKey(Article, models.SET_NULL, null=True, blank=True, db_index=False, related_name="copies")

    digest = models.BigIntegerField(null=True)  # of its words and time, when later articles last considered it
    is_report = models.BooleanField(default=False)  # and not opinion, so it may be background
    recent_floor = models.IntegerField(default=0)  # see labeling.linking.pool.Floors
    older_floor = models.IntegerField(default=0)
    neighbours = models.BinaryField(default=b"")  # see labeling.linking.stories.Neighbourhood

    class Meta:
        indexes = [index_where_set("copy_of", "placement_copies")]

    def __str__(self) -> str:
        return f"{self.article_id} in story {self.story_id}"


class IndexChange(models.Model):
    """An article that was labelled, corrected or deleted. Ids rise in the order of commits."""

    article = models.BigIntegerField(null=True, db_index=True)  # null once a later change stands for it
    token = models.IntegerField()  # random, so that an index can tell this log from a restored or another one

    def __str__(self) -> str:
        return f"Change {self.pk}"
