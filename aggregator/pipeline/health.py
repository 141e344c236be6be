"""How much waits and has failed at each step, and whether work has stalled."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from aggregator.models import Article, Heartbeat, Source
from aggregator.pipeline.jobs import STEPS

PATIENCE = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class StepHealth:
    name: str
    waiting: int
    failed: int


@dataclass(frozen=True, slots=True)
class Health:
    steps: list[StepHealth]
    sources: int
    failing_sources: int
    problems: list[str]


def health() -> Health:
    waiting = dict(Article.objects.filter(due_at__isnull=False).values_list("stage").annotate(n=Count("*")))
    failed = dict(Article.objects.exclude(error="").filter(due_at=None).values_list("stage").annotate(n=Count("*")))
    failed[STEPS["scrape"]] = Article.objects.exclude(scrape_note="").count()  # they went on with the feed's text
    steps = [StepHealth(name, waiting.get(stage, 0), failed.get(stage, 0)) for name, stage in STEPS.items()]
    sources = Source.objects.aggregate(all=Count("pk"), failing=Count("pk", filter=~Q(error="")))
    return Health(steps, sources["all"], sources["failing"], stalls())


def stalls() -> list[str]:
    """Work has stalled when some is long overdue and no worker has finished any of its kind for as long."""
    since = timezone.now() - PATIENCE
    active = set(Heartbeat.objects.filter(at__gt=since).values_list("work", flat=True))
    overdue = Article.objects.filter(due_at__lt=since)
    checks = (
        ("Polling", {"fetch"}, Source.objects.filter(next_poll_at__lt=since)),
        ("Scraping", {"fetch"}, Article.objects.filter(fetch_at__lt=since)),
        ("Labelling", {"label"}, overdue.filter(stage=STEPS["label"])),
        ("Linking", {"label", "link"}, overdue.filter(stage=STEPS["link"])),
    )
    return [
        f"{name} has stalled. Check that the scheduler and workers are running, and read their logs."
        for name, beats, late in checks
        if not beats & active and late.exists()
    ]
