"""Who and what an article is about: its names, grouped and ranked."""
