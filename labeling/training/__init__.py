"""Everything that rebuilds or scores a model. It needs the `train` extra; serving code never imports it."""
