"""The status page: the backlog and failures by stage, and the progress of reprocessing."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from aggregator.admin.editors import count_up_to
from aggregator.admin.filters import model_versions
from aggregator.articles import life
from aggregator.articles.labelers import current_version
from aggregator.models import Article, Job
from aggregator.models.audience import seeing_everything
from aggregator.pipeline import downloading, jobs
from aggregator.pipeline.health import health, stalls
from aggregator.readers.access import for_administrators

JOBS_SHOWN = 8
MOST_COUNTED = 10_000


def start_job(request: HttpRequest, articles: QuerySet[Article], step: str) -> HttpResponse:
    job = jobs.reprocess(articles, step)
    queued = (
        f"Reprocessing {job.total:,} article{pluralize(job.total)}. The old labels stay up until the new are ready."
    )
    messages.success(request, queued)
    return redirect("status")


def labelled_by_older_models() -> QuerySet[Article]:
    """Not those that are on their way to new labels already."""
    older = set(model_versions()) - {current_version()}
    return Article.objects.filter(model_version__in=older).exclude(life.ON_ITS_WAY)


def _outdated() -> int:
    return count_up_to(MOST_COUNTED, labelled_by_older_models())


def status(request: HttpRequest) -> HttpResponse:
    state = health()
    progress = jobs.progress(list(Job.objects.order_by("-pk")[:JOBS_SHOWN]))
    awaiting = life.awaiting_model().count()
    context = {
        "title": "Status",
        "awaiting": awaiting,
        "download": downloading.state(),
        "health": state,
        "steps": [(step, jobs.STEPS[step.name].value) for step in state.steps],
        "jobs": [(job, done, jobs.is_superseded(job)) for job, done in progress],
        "is_working": awaiting or any(done < job.total for job, done in progress),
        "outdated": _outdated(),
        "version": current_version(),
    }
    return render(request, "admin/status.html", admin.site.each_context(request) | context)


@require_POST
@for_administrators
@seeing_everything()  # readers' private articles too
def reprocess(request: HttpRequest) -> HttpResponse:
    step = request.POST.get("step", "")
    if step not in jobs.STEPS:
        messages.error(request, "Choose the stage to start from.")
        return redirect("status")
    if step == "scrape" and "confirmed" not in request.POST:
        context = {"title": "Fetch every page again?", "count": Article.objects.count()}
        return render(request, "admin/confirm_scraping.html", admin.site.each_context(request) | context)
    return start_job(request, labelled_by_older_models() if "outdated" in request.POST else Article.objects.all(), step)


def overview(request: HttpRequest) -> HttpResponse:
    warnings = {"problems": stalls(), "outdated": _outdated()}
    return admin.site.index(request, warnings)
