"""Models trained on this site. They live in the database so that every worker gets them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class TrainedModel(models.Model):
    digest = models.CharField(max_length=32, unique=True)  # of its files
    version = models.CharField(max_length=100)  # as it appears on the labels that it makes
    scores = models.JSONField(default=dict, blank=True)
    active = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["active"], condition=Q(active=True), name="one_active_model")]

    def __str__(self) -> str:
        return self.version


class TrainedFile(models.Model):
    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="files")
    path = models.CharField(max_length=300)  # inside the model's folder
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.path
