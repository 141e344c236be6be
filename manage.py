#!/usr/bin/env python
"""The `backstory` command, for use in a clone."""

import sys

from aggregator.cli import main

if __name__ == "__main__":
    sys.exit(main())
