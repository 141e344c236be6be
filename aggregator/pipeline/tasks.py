"""The Celery application. A message only says "look now": the database knows what there is to do."""

import time
from contextlib import suppress
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import Error, connection

from aggregator.pipeline import deletion, labelling, linking, pruning, topics, visits
from aggregator.pipeline.health import beat
from aggregator.runtime import memory

FETCH_QUEUE, LABEL_QUEUE = "backstory-fetch", "backstory-label"
STINT_SECONDS = 5  # of labelling, before what was labelled is linked
LINK_BATCH = 200
PAUSE_AFTER_FAULT_SECONDS = 5


def _broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        options = {"socket_timeout": 30, "socket_connect_timeout": 5, "socket_keepalive": True}
        # A lost message costs nothing, but one acknowledgement that failed would leave its worker deaf for good.
        options["ack_emulation"] = False
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}
    folder = settings.BACKSTORY_HOME / "queue"
    folder.mkdir(exist_ok=True)
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(folder))
    return {
        "broker_url": "filesystem://localhost//",
        "broker_transport": "aggregator.runtime.broker:Transport",
        "broker_transport_options": folders | {"polling_interval": 0.3},
    }


_CONFIGURATION = {
    "broker_connection_max_retries": None,
    "task_ignore_result": True,
    "worker_cancel_long_running_tasks_on_connection_loss": True,  # Celery 6's default; unset, it warns
    "worker_enable_prefetch_count_reduction": False,  # it would idle most threads after a reconnection
    "worker_enable_remote_control": False,
    "worker_hijack_root_logger": False,
    "worker_prefetch_multiplier": 1,
    "worker_redirect_stdouts": False,
}

# With no fix-up for Django, which would run its system checks and load every page's code in each worker.
app = Celery("backstory", fixups=[])
app.add_defaults(lambda: _CONFIGURATION | _broker())


@app.task(queue=FETCH_QUEUE)
def visit_a_site() -> None:
    with visits.taking_turns():
        visits.visit_any()


@app.task(queue=LABEL_QUEUE)
def label_and_link() -> None:
    end, labelled = time.monotonic() + STINT_SECONDS, 0
    while time.monotonic() < end and (count := labelling.label_next()):
        labelled += count
    # A worker that finds another linking goes on labelling, so the one that links takes more than its own.
    if linking.link_pending(limit=max(3 * labelled, LINK_BATCH), wait=False):
        beat("link")
    memory.give_back()


@app.task(queue=LABEL_QUEUE)
def sort_into_topics() -> None:
    end = time.monotonic() + STINT_SECONDS
    while time.monotonic() < end and topics.sort_some():
        pass


@app.task(queue=LABEL_QUEUE)
def tidy() -> None:
    if deletion.delete_some_expired():
        tidy.delay()  # behind any news that has come meanwhile
    else:
        pruning.prune()


@signals.task_failure.connect
def _recover(**_: Any) -> None:
    """Waits until the database can be written again, and gives the interrupted work back."""
    while True:
        connection.close()
        time.sleep(PAUSE_AFTER_FAULT_SECONDS)
        with suppress(Error), visits.taking_turns():
            return visits.release_abandoned(or_ours=True)


@signals.task_prerun.connect
def _drop_a_dead_connection(**_: Any) -> None:
    connection.close_if_unusable_or_obsolete()
