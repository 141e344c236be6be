"""Distils the parser from larger models."""
