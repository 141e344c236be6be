"""What editors changed. It is kept apart from the model's answer, so it outlives reprocessing."""

from django.conf import settings
from django.db import models

from aggregator.models.articles import CATEGORY_CHOICES, Article
from aggregator.models.labels import Tag


class Correction(models.Model):
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    made_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


class CategoryCorrection(Correction):
    article = models.OneToOneField(Article, models.CASCADE, related_name="category_correction")
    category = models.CharField(max_length=40, choices=CATEGORY_CHOICES)

    def __str__(self) -> str:
        return self.category


class TagCorrection(Correction):
    article = models.ForeignKey(Article, models.CASCADE, db_index=False, related_name="tag_corrections")
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="corrections")
    added = models.BooleanField()  # or else removed

    class Meta:
        constraints = [models.UniqueConstraint(fields=["article", "tag"], name="one_correction_per_tag")]

    def __str__(self) -> str:
        return f"{'Added' if self.added else 'Removed'} {self.tag}"
