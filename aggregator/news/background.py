"""The links that explain an article, as a reader sees them: in time order, each with the reason why it is there."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from django.db.models import QuerySet, Sum
from django.utils import timezone

from aggregator.articles import copies
from aggregator.articles.labelers import current_folder
from aggregator.articles.verdicts import judged
from aggregator.index.catching_up import consult
from aggregator.models import Article, Entity, Link, Story
from labeling.index.profile import Labelled, Profile
from labeling.linking.background import FoundLink, find_background
from labeling.linking.models import load_models
from labeling.linking.reasons import SentenceFinder
from labeling.results import Labels

MOST_NAMES = 4
MAIN_NAMES = 10  # of an article; it is not about the others, which it names in passing
MOST_FOR_A_STORY = 8


@dataclass(frozen=True, slots=True)
class Background:
    article: Article
    rank: int  # 0 is the best
    names: list[Entity]  # that both articles are about, the most important first
    sentence: str  # of the earlier article, the one that bears most on the later; may be empty


def background_of(article: Article) -> list[Background]:
    ids = list(_explaining(article=article).order_by("rank").values_list("earlier", flat=True))
    return _explained(ids, article) if ids else []


def links_for(title: str, text: str, labels: Labels, date: datetime | None = None) -> list[FoundLink]:
    """For a text that is not stored, as if it were published at that time, or now."""
    article, models = Labelled.of(title or "", text, date or timezone.now(), labels), load_models(current_folder())
    return consult(lambda index: find_background(Profile.of(article, index.frequencies), index, models))[0]


def background_for(title: str, text: str, labels: Labels, links: list[FoundLink]) -> list[Background]:
    saliences = {entity.key: entity.salience for entity in labels.entities[:MAIN_NAMES]}
    return _timeline([link.id for link in links if link.verdict.explains], title or "", text, saliences)


def story_background(story: Story) -> list[Background]:
    return _explained(cited_by(story), story.lead) if story.lead else []


def cited_by(story: Story) -> list[int]:
    """What the story's articles cite most from before it began, best first, with copies of one text once."""
    links = _explaining(article__placement__story=story, earlier__date__lt=story.first_published)
    cited = links.values_list("earlier").annotate(total=Sum("score")).order_by("-total", "earlier_id")
    ids = [pk for pk, _ in cited[: 4 * MOST_FOR_A_STORY]]
    return copies.ids_once(ids)[:MOST_FOR_A_STORY]


def bare_timeline(ids: list[int]) -> list[Background]:
    """Without the names and sentences that say why each is there, which take far longer to find."""
    return [Background(article, ids.index(article.pk), [], "") for article in _in_time_order(ids)]


def later_articles(article: Article, limit: int = 10) -> list[Article]:
    """The articles that lean on this one most, in time order, with copies of one text once."""
    judged(article.later_links.all())
    citing = copies.originals().filter(background_links__earlier=article, background_links__explains=True)
    ids = citing.order_by("-background_links__score", "pk").values_list("pk", flat=True)
    return list(_in_time_order(list(ids[:limit])))


def _explaining(**conditions: object) -> QuerySet[Link]:
    return judged(Link.objects.filter(**conditions)).filter(explains=True)


def _in_time_order(ids: list[int]) -> QuerySet[Article]:
    return Article.objects.filter(pk__in=ids).select_related("publisher").order_by("date", "pk")


def _explained(ids: list[int], article: Article) -> list[Background]:
    names = dict(article.entity_rows.order_by("rank").values_list("entity__key", "salience")[:MAIN_NAMES])
    return _timeline(ids, article.title, article.body.text, names)


def _timeline(ids: list[int], title: str, text: str, saliences: dict[str, float]) -> list[Background]:
    earlier = list(_in_time_order(ids).select_related("body", "labelling"))
    entities = Entity.objects.in_bulk(list(saliences), field_name="key")
    finder = SentenceFinder(title, text, load_models(current_folder()).frequencies)
    timeline = []
    for article in earlier:
        main = islice(article.labelling.saliences().items(), MAIN_NAMES)
        theirs = {key: salience for key, salience in main if key in entities}
        keys = sorted(theirs, key=lambda key: -theirs[key] * saliences[key])[:MOST_NAMES]
        sentence = finder.best_of(article.body.text) if article.english else ""
        timeline.append(Background(article, ids.index(article.pk), [entities[key] for key in keys], sentence))
    return timeline
