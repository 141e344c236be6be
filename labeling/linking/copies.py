"""Recognises one text printed twice, such as a wire report under two headlines or cut to two lengths."""

import numpy as np

from labeling.linking.profile import Profile

FEWEST_SHINGLES = 8  # with fewer, a text is too short to tell from a stock phrase, and the headline decides
SHARE_OF_TEXT = 0.7
OPENING = 40
SHARE_OF_OPENING = 0.4


def is_copy(one: Profile, other: Profile) -> bool:
    """Whether most of the shorter text is in the longer. Its opening must be too, as a shared footer is not enough."""
    shorter, longer = sorted((one.shingles, other.shingles), key=len)
    if len(shorter) < FEWEST_SHINGLES:
        return same_title(one, other) and (len(longer) < FEWEST_SHINGLES or bool(np.isin(shorter, longer).all()))
    opening = shorter[:OPENING].tolist()
    if len(set(opening).intersection(longer[: 3 * OPENING].tolist())) < SHARE_OF_OPENING * len(set(opening)):
        return False
    return bool(np.isin(shorter, longer).mean() >= SHARE_OF_TEXT)


def same_title(one: Profile, other: Profile) -> bool:
    return bool(one.title) and one.title == other.title
