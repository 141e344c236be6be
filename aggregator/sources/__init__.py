"""Feeds, News API and files: everything that brings articles in."""
