"""Measures the memory of a new site's processes while it takes in English feeds and serves pages. Linux only.

python -m benchmarks.memory DATA_FOLDER [FEEDS] [ITEMS_IN_EACH]
"""

import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx

from benchmarks.feeds import published
from benchmarks.labelling import COMMAND

PAGES = ["/", "/latest/", "/trending/", "/storylines/", "/search/?q=police", "/article/60/", "/brief/?topic=police"]
ONE_FEEDS_PAGES = "UPDATE aggregator_source SET text_from = 'feed' WHERE id > 1"  # a host is asked twice a second
WAITING = "SELECT count(*), count(due_at) FROM aggregator_article"


def megabytes(process: int) -> float:
    """Its proportional set size, which shares out what several processes have in common."""
    [kilobytes] = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.MULTILINE)
    return int(kilobytes) * 1024 / 1e6


def sizes(server: int) -> dict[str, float]:
    found = {"web server": megabytes(server)}
    for worker in subprocess.check_output(["pgrep", "--parent", str(server)], text=True).split():
        queue = Path(f"/proc/{worker}/cmdline").read_text().split("\0")[-3]
        found[f"{queue} worker"] = megabytes(int(worker))
    return found | {"in all": sum(found.values())}


def main(data: Path, feeds: int = 15, each: int = 100) -> None:
    with tempfile.TemporaryDirectory() as home, published(data, feeds, each) as urls:
        os.environ |= {"BACKSTORY_HOME": home, "BACKSTORY_ALLOW_NETWORKS": "127.0.0.0/8", "DATABASE_URL": ""}
        listed = "".join(f'<outline xmlUrl="{url}"/>' for url in urls)  # so that they are not polled as they are added
        subprocess.run([*COMMAND, "add", "-"], input=f"<opml><body>{listed}</body></opml>", text=True, check=True)
        database = sqlite3.connect(Path(home) / "backstory.sqlite3", isolation_level=None)
        database.execute(ONE_FEEDS_PAGES)
        with subprocess.Popen([*COMMAND, "serve", "--port=0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                [site] = re.findall(r"(http\S+)/", server.stdout.readline())
                samples = []
                for page in cycle(PAGES):
                    httpx.get(site + page, timeout=60, trust_env=False)
                    samples.append(sizes(server.pid))
                    stored, waiting = database.execute(WAITING).fetchone()
                    if stored > 0.9 * feeds * each and not waiting:
                        break
                    time.sleep(1)
            finally:
                server.terminate()
    print(f"| {stored:,} articles | Median PSS, MB | Peak |\n|---|--:|--:|")
    for name in samples[-1]:
        seen = [sample.get(name, 0) for sample in samples]
        print(f"| {name} | {median(seen):.0f} | {max(seen):.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
