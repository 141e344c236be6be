"""`backstory worker`."""

import os
import socket
import sys
import warnings
from argparse import SUPPRESS, ArgumentParser, Namespace
from threading import Thread

from celery.exceptions import SecurityWarning

from aggregator.alerts import tasks as alerts
from aggregator.pipeline import tasks, visits
from aggregator.runtime import memory

# Prefork is unsafe on macOS. Fetching waits on the network, so it gets threads; labelling scales by more workers.
WORKERS = {
    "fetch": {"queues": [tasks.FETCH_QUEUE, alerts.QUEUE], "pool": "threads", "concurrency": visits.THREADS},
    "label": {"queues": [tasks.LABEL_QUEUE], "pool": "solo", "concurrency": 1},
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("queue", choices=WORKERS, help="fetch polls, scrapes and alerts; label labels and links")
    parser.add_argument("--until-input-ends", action="store_true", help=SUPPRESS)


def run(options: Namespace) -> int:
    memory.share_heaps()
    if options.until_input_ends:
        Thread(target=_exit_when_input_ends, daemon=True).start()
    warnings.simplefilter("ignore", SecurityWarning)  # root, as in a container; the risk is pickle, which is off
    worker = tasks.app.Worker(
        **WORKERS[options.queue],
        hostname=f"{options.queue}-{os.getpid()}@{socket.gethostname()}",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def _exit_when_input_ends() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)
