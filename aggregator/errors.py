"""The root of the errors that are shown to people as they are."""


class BackstoryError(Exception):
    """Says what happened, to what, and what to do next, in plain words and with no secret in them."""
