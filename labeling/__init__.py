"""Text in, labels out: category, tags, entities and clickbait, with no database and no Django."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labeling.labeler import Labeler

__all__ = ["Labeler"]


def __getattr__(name: str) -> Any:
    """spaCy takes a second to import, which a command that labels nothing should not pay."""
    if name == "Labeler":
        from labeling.labeler import Labeler

        return Labeler
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
