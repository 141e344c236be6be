"""Trains the category classifier."""
