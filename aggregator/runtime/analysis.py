"""Runs the labeller, in this process or in a pool's. Nothing here needs Django."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aggregator.errors import BackstoryError
from aggregator.runtime import deadlines, memory
from labeling.learned.model_files import SHIPPED, ModelError
from labeling.results import Labels

if TYPE_CHECKING:
    from labeling import Labeler
    from labeling.text.vectors import SentenceEncoder

_loading = threading.Lock()
_loaded: dict[Path | None, "Labeler"] = {}
_unloadable: set[Path | None] = set()  # the folders that have failed since one last loaded


class ToLabel(NamedTuple):
    title: str = ""
    text: str = ""
    declared: str = ""  # the language that its page, feed or file declares
    usual: str = ""  # its source's usual language

    def labels(self, labeler: "Labeler", *, wait: bool = False) -> Labels:
        """Without `wait`, nothing is downloaded, and the labels of a text whose model is missing are `pending`."""
        return labeler.analyse(self.text, title=self.title, declared=self.declared, usual=self.usual, wait=wait)


def load_labeler(folder: Path | None) -> "Labeler":
    """Loaded once, and kept until another is asked for."""
    with _loading:
        if folder not in _loaded:
            fetch_models()
            _loaded.clear()
            gc.disable()  # loading makes many objects and next to no garbage
            try:
                from labeling import Labeler

                _loaded[folder] = Labeler(folder)
                _unloadable.clear()
            except Exception as error:  # ONNX Runtime, numpy and zipfile each have errors of their own
                _unloadable.add(folder)
                raise BackstoryError(f"The models in {folder or SHIPPED} cannot be loaded. {error}") from error
            finally:
                gc.freeze()
                gc.enable()
        return _loaded[folder]


@cache
def load_encoder() -> "SentenceEncoder":
    """For a process that needs no more of the labeller than that."""
    from labeling.text.vectors import SentenceEncoder

    fetch_models()
    encoder = SentenceEncoder()
    memory.give_back()
    return encoder


def fetch_models() -> None:
    from labeling.text.vectors import fetch_model

    try:
        fetch_model()
    except ModelError as error:
        raise BackstoryError(str(error)) from error


def model_fault() -> str:
    """Why this process could not label, or "" if nothing is known against it. It loads and downloads nothing."""
    from labeling.text.vectors import SENTENCE_MODEL

    if SENTENCE_MODEL.unsound_files():
        return "The sentence model is missing or damaged. A restart fetches it again."
    return "The labelling models cannot be loaded. The log says why." if _unloadable else ""


def analyse(folder: Path | None, articles: list[ToLabel], *, wait: bool = False) -> list[Labels | str]:
    """For each, its labels or what went wrong."""
    labeler = load_labeler(folder)
    answers: list[Labels | str] = []
    for article in articles:
        try:
            with deadlines.deadline(deadlines.ARTICLE_SECONDS):
                answer: Labels | str = article.labels(labeler)
            if wait and isinstance(answer, Labels) and answer.pending:  # the download has no deadline
                answer = article.labels(labeler, wait=True)
        except ModelError as error:
            answer = str(error)
        except deadlines.OverdueError:
            answer = f"Labelling took more than {deadlines.ARTICLE_SECONDS:g} seconds."
        except Exception as error:
            answer = f"Labelling failed with {error!r}"[:500]
        answers.append(answer)
    return answers


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_pool(processes: int, folder: Path | None) -> ProcessPoolExecutor:
    """Returns once the models have loaded, so that a failure to load them is never blamed on an article."""
    fetch_models()
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_parent)
    for loading in [pool.submit(analyse, folder, []) for _ in range(processes)]:
        loading.result()
    return pool


def _follow_parent() -> None:
    def exit_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent winds the work down
    threading.Thread(target=exit_with_it, daemon=True).start()
