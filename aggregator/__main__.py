"""`python -m aggregator` is the `backstory` command. `serve` starts its other processes this way."""

import sys

from aggregator.cli import main

if __name__ == "__main__":
    sys.exit(main())
