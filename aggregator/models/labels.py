"""What the model said of each article, and the site-wide tags and entities that lists are drawn from."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

from django.db import models

from aggregator.models.articles import Article
from aggregator.models.audience import EVERYONE, ByArticlesAudience, ByUse
from labeling import results

if TYPE_CHECKING:
    import numpy as np


def _by_name(found: results.FoundTag | results.FoundEntity | results.FoundQuote) -> dict[str, Any]:
    return {field.name: getattr(found, field.name) for field in fields(found)}


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}


class Labelling(models.Model):
    """The model's own answer, untouched by corrections."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="labelling")
    category = models.CharField(max_length=40, blank=True)
    category_scores = models.JSONField(default=dict)
    clickbait = models.FloatField(null=True)
    vector = models.BinaryField()  # little-endian float32
    tags = models.JSONField(default=list)  # each with the fields of labeling.results.FoundTag
    # Likewise, but one that is also a tag is only its place in `tags`. Null when they are the same list.
    keyphrases = models.JSONField(null=True)
    entities = models.JSONField(default=list)  # each with the fields of labeling.results.FoundEntity
    quotes = models.JSONField(null=True)  # likewise, of FoundQuote. Null if it was labelled before they were found

    def __str__(self) -> str:
        return self.category

    @classmethod
    def of(cls, article_id: int, labels: results.Labels) -> Labelling:
        phrases = [labels.tags.index(one) if one in labels.tags else _by_name(one) for one in labels.keyphrases]
        return cls(
            article_id=article_id,
            category=labels.category or "",
            category_scores=labels.category_scores,
            clickbait=labels.clickbait,
            vector=labels.vector.astype("<f4").tobytes(),
            tags=[_by_name(tag) for tag in labels.tags],
            keyphrases=None if labels.keyphrases == labels.tags else phrases,
            entities=[_by_name(entity) for entity in labels.entities],
            quotes=[_by_name(quote) for quote in labels.quotes],
        )

    def as_labels(self) -> results.Labels:
        return results.Labels(
            category=self.category or None,
            category_scores=self.category_scores,
            tags=self.found_tags(),
            keyphrases=self.found_keyphrases(),
            entities=self.found_entities(),
            quotes=self.found_quotes() if self.quotes else (),
            clickbait=self.clickbait,
            vector=self.found_vector(),
            english=self.article.english,
            truncated=self.article.truncated,
            model_version=self.article.model_version,
            language=self.article.language or None,
            pending=self.article.awaits_model,
        )

    def found_vector(self) -> np.ndarray:
        import numpy as np  # slow to load

        return np.frombuffer(self.vector, "<f4")

    def found_tags(self) -> tuple[results.FoundTag, ...]:
        return tuple(results.FoundTag(**_with_tuples(tag)) for tag in self.tags)

    def found_keyphrases(self) -> tuple[results.FoundTag, ...]:
        tags = self.found_tags()
        if self.keyphrases is None:
            return tags
        return tuple(
            tags[one] if isinstance(one, int) else results.FoundTag(**_with_tuples(one)) for one in self.keyphrases
        )

    def found_entities(self, most: int | None = None) -> tuple[results.FoundEntity, ...]:
        """Those stored before entities had spans have none."""
        return tuple(
            results.FoundEntity(
                **one | {"forms": tuple(one["forms"]), "spans": tuple(map(tuple, one.get("spans", ())))}
            )
            for one in self.entities[:most]
        )

    def found_quotes(self) -> tuple[results.FoundQuote, ...]:
        """Where none were stored, they are found now, from the article's body and its stored entities."""
        if self.quotes is not None:
            return tuple(results.FoundQuote(**one) for one in self.quotes)
        from labeling.quotes.speakers import find_quotes_again  # slow to load

        return find_quotes_again(self.article.body.text, self.found_entities()) if self.article.english else ()

    def saliences(self) -> dict[str, float]:
        """Of its entities, by key, the most important first."""
        return {entity["key"]: entity["salience"] for entity in self.entities}


def language_of_key(key: str) -> str:
    """Such as "fr" for "fr:pain". Empty for an English phrase, and for a name that all languages share."""
    return key[:2] if key[2:3] == ":" else ""


class Subject(models.Model):
    key = models.CharField(max_length=200, unique=True)
    name = models.CharField(max_length=200)
    slug = models.SlugField(max_length=120, unique=True, allow_unicode=True)

    USED_BY = "rows"

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Tag(Subject):
    banned = models.BooleanField(default=False)
    # Always a tag that is not itself merged.
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="merged")
    restored = models.BooleanField(default=False, db_default=False)  # by an editor, so only an editor may merge it

    objects = ByUse["Tag"]()

    def get_absolute_url(self) -> str:
        return f"/tag/{self.slug}/"

    @property
    def language(self) -> str:
        return language_of_key(self.key)

    @property
    def shown_as(self) -> Tag | None:
        """What readers see in its place: itself, the tag that it was merged into, or nothing if that is banned."""
        tag = self.merged_into or self
        return None if tag.banned else tag


class Entity(Subject):
    TYPES = {
        "PERSON": "Person",
        "COUNTRY": "Country",
        "PLACE": "Place",
        "ORG": "Organisation",
        "GROUP": "Group",
        "EVENT": "Event",
        "PRODUCT": "Product",
        "WORK": "Title",
        "LAW": "Law",
    }

    type = models.CharField(max_length=20)  # what most of its public articles call it, or an editor's choice
    has_former_key = models.BooleanField(db_default=False, default=False)  # it was stored before names had ids

    objects = ByUse["Entity"]()

    class Meta:
        verbose_name, verbose_name_plural = "name", "names"
        indexes = [models.Index(fields=["id"], condition=models.Q(has_former_key=True), name="entity_former")]

    def get_absolute_url(self) -> str:
        return f"/entity/{self.slug}/"

    @property
    def kind(self) -> str:
        """Its type, with any words of its key that set it apart from a namesake: "Place · us state"."""
        qualifier = self.key.partition(" (")[2].removesuffix(")")
        is_telling = qualifier not in ("", "name", "person") and not qualifier.isdigit()
        return self.TYPES.get(self.type, self.type) + (f" · {qualifier}" if is_telling else "")

    @property
    def merged_into(self) -> Entity | None:
        return Entity._base_manager.filter(merged__entity=self).first()

    @property
    def shown_as(self) -> Entity | None:
        """Where its address leads: to what it was merged into, or to what has since taken all its articles.

        None if the caller may not see that.
        """
        target = self.merged_into
        if not target and self.has_former_key and not self.rows.exists():
            heirs = Entity._base_manager.filter(formers__former=self).order_by("formers__pk")
            target = next((heir.merged_into or heir for heir in heirs), None)
        return Entity.objects.filter(pk=target.pk).first() if target else self


class EntityCorrection(models.Model):
    """What editors decided about an entity across the site."""

    entity = models.OneToOneField(Entity, models.CASCADE, primary_key=True, related_name="correction")
    type = models.CharField(max_length=20, blank=True)
    # Always an entity that is not itself merged.
    merged_into = models.ForeignKey(Entity, models.SET_NULL, null=True, related_name="merged")

    def __str__(self) -> str:
        return str(self.entity)


class EntitySplit(models.Model):
    """An editor's word that what the model calls `key` in one article is this entity."""

    article = models.ForeignKey(Article, models.CASCADE, db_index=False, related_name="entity_splits")
    key = models.CharField(max_length=200)
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="splits")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "key"], name="one_split_per_key")]

    def __str__(self) -> str:
        return str(self.entity)


class EntitySuccessor(models.Model):
    """An entity that has taken over mentions from one with a former key, and been given its followers."""

    former = models.ForeignKey(Entity, models.CASCADE, db_index=False, related_name="successors")
    entity = models.ForeignKey(Entity, models.CASCADE, related_name="formers")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["former", "entity"], name="one_row_per_successor")]

    def __str__(self) -> str:
        return str(self.entity)


class ArticleTag(models.Model):
    """A tag as readers see it: the model's answer with corrections, merges and bans applied."""

    article = models.ForeignKey(Article, models.CASCADE, db_index=False, related_name="tag_rows")
    tag = models.ForeignKey(Tag, models.CASCADE, db_index=False, related_name="rows")
    date = models.DateTimeField()  # the article's, so that a tag's page needs no sort
    rank = models.PositiveSmallIntegerField()  # 0 is the best
    name = models.CharField(max_length=200)  # as this article's result spells it
    extractors = models.JSONField(default=list)  # ["editor"] when a person added it
    forms = models.JSONField(default=list)
    audience = models.BigIntegerField(default=EVERYONE)  # the article's

    objects = ByArticlesAudience["ArticleTag"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "tag"], name="one_row_per_tag")]
        indexes = [models.Index(fields=["tag", "-date", "-article"], name="tag_newest")]

    def __str__(self) -> str:
        return self.name


class ArticleEntity(models.Model):
    """One of an article's main entities. Its Labelling has them all, with their forms."""

    MOST_PER_ARTICLE = 20

    article = models.ForeignKey(Article, models.CASCADE, db_index=False, related_name="entity_rows")
    entity = models.ForeignKey(Entity, models.CASCADE, db_index=False, related_name="rows")
    date = models.DateTimeField()
    rank = models.PositiveSmallIntegerField()
    salience = models.FloatField()
    audience = models.BigIntegerField(default=EVERYONE)

    objects = ByArticlesAudience["ArticleEntity"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "entity"], name="one_row_per_entity")]
        indexes = [models.Index(fields=["entity", "-date", "-article"], name="entity_newest")]

    def __str__(self) -> str:
        return str(self.entity)
