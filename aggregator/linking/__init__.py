"""Keeps the search index, background links and stories in step with the articles."""
