"""Times `import`, `reprocess` and the workers on one core and on two. Run it on an idle machine.

python -m benchmarks.throughput DATA_FOLDER [ARTICLES]
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.labelling import COMMAND, run, through_workers, written
from labeling.training.corpus import Row, read


def seconds(rows: list[Row], folder: Path, cores: int) -> dict[str, float]:
    """Whole runs, from the start of the process: loading, storing, labelling and linking."""
    home = Path(tempfile.mkdtemp(dir=folder))
    processes = f"--processes={cores}"
    return {
        "`import`": run(home, *COMMAND, "import", written(rows, folder), processes).wall,
        "`reprocess --all`": run(home, *COMMAND, "reprocess", "--all", processes).wall,
        "workers": through_workers(rows, folder, cores).wall,
    }


def main(data: Path, count: int) -> None:
    rows = read(data, "background/guardian-2019")[-count:]
    usable = sorted(os.sched_getaffinity(0))  # Linux only
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for cores in (1, 2):
            os.sched_setaffinity(0, usable[:cores])
            times.append(seconds(rows, Path(folder), cores))
    print(f"| {len(rows):,} articles, each second | One core | Two cores | Ratio |\n|---|--:|--:|--:|")
    for name, one in times[0].items():
        print(f"| {name} | {len(rows) / one:.1f} | {len(rows) / times[1][name]:.1f} | {one / times[1][name]:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3000)
