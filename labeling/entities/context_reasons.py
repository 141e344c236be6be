"""The sentences that show how a trending entity is connected to those that explain it."""

from dataclasses import dataclass

import numpy as np

from labeling.entities.context import Context, ContextModels
from labeling.linking.briefing.passages import stands_alone

LONGEST_QUOTATION = 420  # characters
MOST_TRIED = 25


@dataclass(frozen=True, slots=True)
class Connection:
    key: str
    weight: float  # 0 to 1, against the strongest
    article: int
    sentence: str  # names both; it is two when the second names one and the first the other
    beside: dict[str, int]  # how many articles it shares with each stronger connection


def connections(context: Context, models: ContextModels, count: int) -> list[Connection]:
    """The best `count` that a sentence can show. Several may share one."""
    scores = models.ranker.score(context.features(models.frequencies))
    said, subject = context.mentions > 0, set(context.entities[0].key.split())
    # Where no sentence sets the subject beside anything, it is enough that the article is about it.
    around = said[:, 0] if said[said[:, 0], 1:].any() else np.ones(len(said), bool)
    found: dict[int, Connection] = {}
    quoted: list[list[int]] = []
    for at in (1 + np.argsort(-scores[1:], kind="stable")[:MOST_TRIED]).tolist():
        words = set(context.entities[at].key.split())
        is_alias = context.entities[at].type == context.entities[0].type and (words <= subject or subject <= words)
        if len(found) == count or is_alias or not (rows := _showing(context, around, said[:, at], quoted)):
            continue
        if any(rows != earlier and set(rows) & set(earlier) for earlier in quoted):
            continue
        quoted.append(rows)
        found[at] = Connection(
            key=context.entities[at].key,
            weight=float(np.exp((scores[at] - scores[next(iter(found), at)]) / 2)),
            article=context.readings[context.article[rows[0]]].id,
            sentence=" ".join(context.sentences[row] for row in rows),
            beside={other.key: int(context.together[at, number]) for number, other in found.items()},
        )
    return list(found.values())


def _showing(context: Context, subject: np.ndarray, other: np.ndarray, quoted: list[list[int]]) -> list[int]:
    """The rows of the best sentence, or two, to name both. The first articles and their openings say the news."""

    def worth(rows: list[int]) -> float:
        first = rows[0]
        is_headline = context.place[first] == 0
        reads_alone = is_headline or stands_alone(context.sentences[first])
        lateness = np.log(2 if is_headline else context.place[first]) + context.article[first] / 3
        return 2 * reads_alone + (rows in quoted) - lateness - 2 * len(rows)

    follows = context.follows[1:] & (subject[:-1] & other[1:] | other[:-1] & subject[1:])
    choices = [[row] for row in np.flatnonzero(subject & other).tolist()]
    choices += [[row, row + 1] for row in np.flatnonzero(follows).tolist()]
    short = (rows for rows in choices if sum(len(context.sentences[row]) for row in rows) <= LONGEST_QUOTATION)
    return max(short, key=worth, default=[])
