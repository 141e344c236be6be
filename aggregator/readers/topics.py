"""A reader's own topics: making one, teaching it with "more" and "less", and what it holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest

from aggregator.errors import BackstoryError
from aggregator.models import Article, Topic, TopicArticle, TopicExample
from aggregator.pipeline import topics as sorting
from aggregator.readers import folders, hiding, unread
from aggregator.runtime.analysis import load_encoder
from aggregator.runtime.locks import serial_transaction
from labeling.categories.topics import FEWEST_EXAMPLES, learn_topic, topic_features, worth_asking

MEANINGS = {"more": True, "less": False}  # whether the article belongs
MOST_TOPICS = 30
MOST_ANSWERS = 500  # for one topic
MOST_HELD = 1000  # as a folder, a topic holds its newest articles

Answers = Mapping[int, bool | None]  # for each article: more, less, or neither after all


def topics_of(user: User) -> QuerySet[Topic]:
    return Topic.objects.filter(folder__user=user).select_related("folder").order_by("folder__name", "pk")


def with_progress(topics: QuerySet[Topic]) -> QuerySet[Topic]:
    """Each also has `more` and `less`, the numbers of its answers, and how many examples it `lacks`."""
    more, less = (Count("examples", filter=Q(examples__belongs=belongs)) for belongs in (True, False))
    return topics.annotate(more=more, less=less, lacks=Greatest(FEWEST_EXAMPLES - more, 0))


def make_topic(user: User, typed_name: str, answers: Answers) -> Topic:
    """The name that it is made with is its first lesson. Renaming it later changes nothing that it holds."""
    path = folders.checked(folders.typed_path(typed_name))
    name_vector = load_encoder().encode(path[-1]).astype("<f4").tobytes()
    with serial_transaction(f"reader {user.pk}"):
        if topics_of(user).count() >= MOST_TOPICS:
            raise BackstoryError(f"You can have {MOST_TOPICS} topics at most. Delete one first.")
        topic = Topic.objects.create(folder=folders.new_folder(user, path, is_topic=True), name_vector=name_vector)
        teach(topic, answers)
    return topic


def teach(topic: Topic, answers: Answers) -> None:
    """It learns again from all that it has been told, and what its folder shows changes at once."""
    seen = list(Article.objects.filter(pk__in=answers).values_list("pk", flat=True))
    given = {pk: belongs for pk, belongs in answers.items() if belongs is not None}
    vectors = sorting.vectors_of(seen)
    if unknown := given.keys() - set(seen):
        raise BackstoryError(f"There is no article {min(unknown)}.")
    if unlabelled := given.keys() - vectors.keys():
        article = Article.objects.get(pk=min(unlabelled))
        raise BackstoryError(f"A topic cannot learn from “{article}”, which the site has not been able to label yet.")
    with serial_transaction(f"reader {topic.folder.user_id}"):
        topic.examples.filter(article__in=answers).delete()
        if topic.examples.count() + len(given) > MOST_ANSWERS:
            raise BackstoryError(f"A topic remembers {MOST_ANSWERS} answers at most. Take back an old one first.")
        TopicExample.objects.bulk_create(
            TopicExample(topic=topic, article_id=pk, belongs=belongs, vector=vectors[pk])
            for pk, belongs in given.items()
        )
        examples, belongs = _lessons(topic)
        is_ready = belongs.sum() >= FEWEST_EXAMPLES
        topic.weights = _learn(topic, examples, belongs).astype("<f4").tobytes() if is_ready else None
        answered = topic.examples.exclude(article=None).values_list("article", flat=True)
        sorting.start_again(topic, {*answered, *unread.with_stories(seen), *newest_on(topic)})


def _lessons(topic: Topic) -> tuple[np.ndarray, np.ndarray]:
    rows = list(topic.examples.order_by("pk").values_list("vector", "belongs"))
    return sorting.as_array(vector for vector, _ in rows), np.array([belongs for _, belongs in rows], bool)


def _learn(topic: Topic, examples: np.ndarray, belongs: np.ndarray) -> np.ndarray:
    return learn_topic(np.frombuffer(topic.name_vector, "<f4"), examples, belongs)


def suggestions(topic: Topic, most: int) -> list[int]:
    """Recent articles to answer on: likely examples while it lacks them, and then its close calls."""
    examples, belongs = _lessons(topic)
    answered = unread.with_stories(topic.examples.exclude(article=None).values_list("article", flat=True))
    recent = sorting.Sortable.of([pk for pk in sorting.newest_articles() if pk not in answered])
    places = worth_asking(recent.features, _learn(topic, examples, belongs), topic_features(examples), belongs, most)
    return recent.comparable[places].tolist()


def _seen(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(Exists(Article.objects.filter(pk=OuterRef("article"))))


def newest_on(topic: Topic) -> list[int]:
    """Of those that the caller may see, and that no rule or mute hides. Deliver first."""
    rows = _seen(topic.rows.filter(~hiding.is_hidden(topic.folder.user, "article")))
    return list(rows.order_by("-date", "-article_id").values_list("article", flat=True)[:MOST_HELD])


def answers_to(topic: Topic) -> dict[str, list[int]]:
    """The articles that got "more", and "less", of those that the caller can still see. The last are first."""
    rows = _seen(topic.examples.order_by("-pk")).values_list("article", "belongs")
    return {name: [pk for pk, belongs in rows if belongs == meaning] for name, meaning in MEANINGS.items()}


def standing_of(user: User, article: Article) -> list[dict[str, Any]]:
    """For each of their topics, whether it holds an article, and `answers_to` it for that article alone."""
    topics = list(topics_of(user).defer("weights", "name_vector"))
    if not topics:
        return []
    sorting.catch_up(user.pk)
    holding = set(TopicArticle.objects.filter(topic__in=topics, article=article).values_list("topic", flat=True))
    answers = dict(TopicExample.objects.filter(topic__in=topics, article=article).values_list("topic", "belongs"))
    return [
        {"topic": one, "holds": one.pk in holding}
        | {name: [article.pk] if answers.get(one.pk) == meaning else [] for name, meaning in MEANINGS.items()}
        for one in topics
    ]


def export(user: User) -> list[dict[str, Any]]:
    """An answer on an article that has gone, or that they may no longer see, has no title or address."""
    paths = folders.paths_of(user)

    def answers(topic: Topic, belongs: bool) -> list[dict[str, Any]]:
        ids = list(topic.examples.filter(belongs=belongs).order_by("pk").values_list("article", flat=True))
        seen = Article.objects.only("title", "url").in_bulk(filter(None, ids))
        return [{name: getattr(seen.get(pk), name, None) for name in ("title", "url")} for pk in ids]

    return [
        {"path": paths[topic.folder]} | {name: answers(topic, meaning) for name, meaning in MEANINGS.items()}
        for topic in topics_of(user)
    ]
