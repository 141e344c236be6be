"""Looks in the database for work that is due, and tells the workers. This is also what recovers lost work."""

import logging
import math
import time
from collections.abc import Callable
from threading import Event

from celery import Task
from django.db import connection
from kombu import Connection

from aggregator.articles import life
from aggregator.pipeline import clock, downloading, labelling, tasks, topics, visits
from aggregator.runtime import claims, memory

TICK_SECONDS = 1.0
CLOCK_SECONDS = 30
TIDY_SECONDS = 3600
MOST_LABEL_MESSAGES = 16

logger = logging.getLogger(__name__)


def run(stop: Event, further_sweep: Callable[[Connection], None]) -> None:
    """Outlasts a database or broker that goes away. `further_sweep` is for work that is above the pipeline."""
    clock_at = tidy_at = time.monotonic()
    while not stop.is_set():
        try:
            with tasks.app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=0)
                downloading.retry_soon()
                while not stop.is_set():
                    if time.monotonic() >= clock_at:
                        clock.check()
                        memory.give_back()  # in `serve`, what pages and briefings have freed
                        clock_at = time.monotonic() + CLOCK_SECONDS
                    sweep(broker)
                    further_sweep(broker)
                    if time.monotonic() >= tidy_at:
                        tasks.tidy.apply_async(connection=broker, retry=False)
                        tidy_at = time.monotonic() + TIDY_SECONDS
                    stop.wait(TICK_SECONDS)
        except Exception as error:
            logger.warning("The scheduler cannot work, and will try again: %s", error)
            connection.close()
            stop.wait(tasks.PAUSE_AFTER_FAULT_SECONDS)


def sweep(broker: Connection) -> None:
    visits.release_abandoned()
    top_up(broker, tasks.visit_a_site, min(len(visits.due_sites()), visits.THREADS))
    due = claims.unclaimed(life.waiting_for_labels())[: MOST_LABEL_MESSAGES * labelling.BATCH].count()
    wanted = math.ceil(due / labelling.BATCH) or life.waiting_for_links().exists() or downloading.is_due()
    top_up(broker, tasks.label_and_link, wanted)
    top_up(broker, tasks.sort_into_topics, topics.waiting_topics().exists())


def top_up(broker: Connection, task: Task, wanted: int) -> None:
    """Counts what is queued already, so that messages never pile up while workers are busy or down."""
    if wanted:
        queued = broker.default_channel.queue_declare(queue=task.queue).message_count
        for _ in range(wanted - queued):
            task.apply_async(connection=broker, retry=False)
