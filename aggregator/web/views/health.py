"""What a monitor asks."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from aggregator.pipeline.health import stalls


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        problems = stalls()
    except DatabaseError:
        problems = ["The database does not answer."]
    return JsonResponse({"ok": not problems, "problems": problems}, status=503 if problems else 200)
