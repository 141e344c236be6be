"""Keeps `serve`'s worker processes running, and takes them with it when it ends."""

import logging
import os
import subprocess
import sys
from pathlib import Path
from threading import Event, Thread

RESTART_SECONDS = 2.0

logger = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, queues: list[str], stop: Event) -> None:
        self._stop = stop
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._keepers = [Thread(target=self._keep, args=place, daemon=True) for place in enumerate(queues)]
        for keeper in self._keepers:
            keeper.start()

    def end(self) -> None:
        """At once: work that is cut short is in the database, and is taken up again at the next start."""
        self._stop.set()
        for worker in list(self._workers.values()):
            worker.kill()
        for keeper in self._keepers:
            keeper.join(timeout=5)

    def _keep(self, place: int, queue: str) -> None:
        command = [sys.executable, "-P", "-m", "aggregator", "worker", queue, "--until-input-ends"]
        while not self._stop.is_set():
            # Its own session keeps Ctrl-C from it. Its input ends when we do, even by `kill -9`.
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=_environment(), start_new_session=True) as worker:
                self._workers[place] = worker
                status = worker.wait()
            if not self._stop.is_set():
                logger.warning("The %s worker ended with status %s, and is being started again.", queue, status)
                self._stop.wait(RESTART_SECONDS)


def _environment() -> dict[str, str]:
    """The workers run this very code, wherever `serve` was started and whether or not it is installed."""
    paths = filter(None, (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")))
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
