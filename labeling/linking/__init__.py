"""Relates articles to each other: search, background links, copies and stories."""
