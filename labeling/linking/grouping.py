"""Average-link clustering over each article's nearest neighbours, which goes on from the stories already known."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from labeling.linking.stories import COPY, SAME_STORY

Neighbours = Mapping[int, Mapping[int, float]]


@dataclass(slots=True)
class Group:
    articles: list[int]
    stories: list[int]  # the stored stories that it holds; none if all its articles are new
    edited: bool = False  # it takes new articles, but no other stored story


def _pairs(neighbours: Neighbours) -> Iterator[tuple[int, int, float]]:
    """Each pair of these articles once, whichever of the two lists the other."""
    for one, scores in neighbours.items():
        for other, score in scores.items():
            if other in neighbours and (one < other or one not in neighbours[other]):
                yield one, other, score


def regroup(groups: list[Group], neighbours: Neighbours) -> list[Group]:
    """Join the two closest groups for as long as their articles' mean affinity reaches SAME_STORY.

    Two articles that are not neighbours count as 0. That is what ends a story: the longer it has run, the more of
    its articles are too old to be a new one's neighbours. A new copy joins its original before anything else.
    """
    live = dict(enumerate(groups))
    home = {article: number for number, group in live.items() for article in group.articles}
    sums: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    copies = []
    for one, other, score in _pairs(neighbours):
        if home[one] != home[other]:
            sums[home[one]][home[other]] += min(score, 1)
            sums[home[other]][home[one]] += min(score, 1)
            if score == COPY:
                copies.append((one, other))

    def join(kept: int, absorbed: int) -> None:
        group, gone = live[kept], live.pop(absorbed)
        live[kept] = Group(group.articles + gone.articles, group.stories + gone.stories, group.edited or gone.edited)
        home.update(dict.fromkeys(gone.articles, kept))
        for third, total in sums.pop(absorbed).items():
            del sums[third][absorbed]
            if third != kept:
                sums[kept][third] = sums[third][kept] = sums[kept][third] + total

    def affinity(first: int, second: int) -> float:
        one, other = live[first], live[second]
        if one.stories and other.stories and (one.edited or other.edited):
            return 0
        return sums[first][second] / (len(one.articles) * len(other.articles))

    def offers(first: int) -> list[tuple[float, int, int]]:
        return [
            (-mean, *sorted((first, second)))
            for second in sums[first]
            if (mean := affinity(first, second)) >= SAME_STORY
        ]  # type: ignore[misc]

    for one, other in copies:
        if home[one] != home[other] and not (live[home[one]].stories and live[home[other]].stories):
            join(*sorted((home[one], home[other])))
    queue = sorted({offer for number in live for offer in offers(number)})
    while queue:
        mean, first, second = heapq.heappop(queue)
        if first in live and second in live and affinity(first, second) == -mean:
            join(first, second)
            for offer in offers(first):
                heapq.heappush(queue, offer)
    return list(live.values())


def originals(neighbours: Neighbours) -> dict[int, int]:
    """For each copy among articles given in time order, the first printing of its text."""
    copies = defaultdict(list)
    for one, other, score in _pairs(neighbours):
        if score == COPY:
            copies[one].append(other)
            copies[other].append(one)
    first: dict[int, int] = {}
    for article in neighbours:
        waiting = [] if article in first else [article]
        while waiting:
            if (copy := waiting.pop()) not in first:
                first[copy] = article
                waiting += copies[copy]
    return {copy: original for copy, original in first.items() if copy != original}


def centrality(neighbours: Neighbours) -> dict[int, float]:
    """Each article's summed affinity with the others."""
    sums = dict.fromkeys(neighbours, 0.0)
    for one, other, score in _pairs(neighbours):
        sums[one] += min(score, 1)
        sums[other] += min(score, 1)
    return sums
