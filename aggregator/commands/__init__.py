"""One module for each command of `backstory`, with `add_arguments(parser)` and `run(options)`."""
