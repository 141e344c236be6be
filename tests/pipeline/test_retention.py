"""The optional retention period, and the pruning of what nothing needs any more."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone
from publisher import page

from aggregator.articles import corrections
from aggregator.index import catching_up
from aggregator.index.search import search
from aggregator.models import (
    Article,
    Body,
    Entity,
    IndexChange,
    IndexPosition,
    Interest,
    Job,
    Listing,
    Mark,
    Publisher,
    RobotsFile,
    Site,
    Tag,
    Tombstone,
)
from aggregator.pipeline import clock, jobs, pruning, samples
from aggregator.pipeline.deletion import delete_articles
from aggregator.pipeline.draining import drain


def test_old_articles_go_for_good_unless_saved_or_corrected(backstory, site, publisher, settings, admin_user):
    for title in ("Saved", "Refiled", "Tagged", "Read", "Forgotten", "Just stored"):
        publisher.post(title=title, pubDate="2020-03-02")
    site.follow(publisher.feed_url)
    site.poll()
    saved, refiled, tagged, read, *_ = Article.objects.order_by("pk")
    Mark.objects.create(user=admin_user, article=saved, saved_at=timezone.now())
    Mark.objects.create(user=admin_user, article=read, read_at=timezone.now())
    corrections.correct_category(refiled, "Sports")
    corrections.add_tag(tagged, "Hydropower")
    Article.objects.exclude(title="Just stored").update(stored_at=timezone.now() - timedelta(days=31))
    backstory("poll")
    assert len(site.titles()) == 6
    settings.RETENTION_DAYS = 30
    backstory("poll")
    assert site.titles() == ["Saved", "Refiled", "Tagged", "Just stored"]


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on, and for long enough to be believed."""

    def days(number):
        for step in (number - 1.1, 1.1):
            monkeypatch.setattr(timezone, "now", lambda now=timezone.now, step=step: now() + timedelta(days=step))
            clock.check()

    return days


def test_names_go_with_their_articles_unless_followed_banned_or_merged(site, admin_user):
    site.store(samples.articles()[:8])
    followed, banned, merged, target = Tag.objects.order_by("pk")[:4]
    entity, publisher = Entity.objects.exclude(key__in=Tag.objects.values("key")).first(), Publisher.objects.first()
    for kind, key in (("topic", followed.key), ("topic", entity.key), ("publisher", publisher.slug)):
        Interest.objects.create(user=admin_user, kind=kind, key=key, stance="follow")
    corrections.ban_tag(banned)
    corrections.merge_tags(merged, target)
    before = site.export()
    pruning.prune()
    assert site.export() == before
    delete_articles(Article.objects.all())
    pruning.prune()
    assert set(Tag.objects.all()) == {followed, banned, merged, target}
    assert set(Entity.objects.exclude(key=followed.key)) == {entity}
    assert (list(Publisher.objects.all()), IndexChange.objects.count()) == ([publisher], 1)


def test_a_site_whose_feed_turns_over_stops_growing(backstory, site, publisher, settings, wait):
    settings.RETENTION_DAYS = 10
    site.follow(publisher.feed_url)
    sizes = []
    for turn in range(6):
        publisher.items.clear()
        publisher.post(title=f"Dam number {turn} opens", link=f"/{turn}", html=page())
        publisher.post(title="Pinned notice", link="/pinned")
        backstory("poll")
        Job.objects.create(created_at=timezone.now())
        Session.objects.create(session_key=str(turn), expire_date=timezone.now())
        RobotsFile.objects.create(origin=str(turn), expires_at=timezone.now())
        Site.objects.create(name=str(turn), next_request_at=timezone.now(), closed_until=timezone.now())
        tables = (Article, IndexChange, Job, Listing, RobotsFile, Session, Site, Tombstone)
        sizes.append({table.__name__: table.objects.count() for table in tables})
        wait(100)
    assert sizes[3] == sizes[4] == sizes[5]
    assert site.titles() == ["Dam number 5 opens"]


def test_an_article_stays_deleted_however_long_its_feed_lists_it_or_is_down(backstory, site, publisher, settings, wait):
    settings.RETENTION_DAYS = 10
    publisher.post(title="Dam opens", link="/dam")
    site.follow(publisher.feed_url)
    working = publisher.routes["/feed.xml"]
    backstory("poll")
    publisher.serve("/feed.xml", status=500)
    for _ in range(2):
        wait(100)
        backstory("poll")
    publisher.routes["/feed.xml"] = working
    publisher.post(title="Cheese wins prize")
    backstory("poll")
    assert site.titles() == ["Cheese wins prize"]


def test_an_address_that_a_person_deleted_is_barred_for_good(site, wait):
    site.store([{"title": "Dam opens", "url": "https://post.test/dam"}])
    delete_articles(Article.objects.all())
    wait(1000)
    pruning.prune()
    assert Tombstone.objects.count() == 1


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_another_homes_index_misses_no_deletion_and_is_rebuilt_only_if_long_unheard_of(
    site, settings, tmp_path, is_forgotten
):
    gone, *kept = site.store([{"title": f"Dam {word}"} for word in ("opens", "fills", "leaks")])
    ours, settings.BACKSTORY_HOME = settings.BACKSTORY_HOME, tmp_path
    catching_up.caught_up()
    (witness := tmp_path / "index/witness").touch()
    settings.BACKSTORY_HOME = ours
    if is_forgotten:
        IndexPosition.objects.update(noted_at=timezone.now() - timedelta(days=40))
    delete_articles(Article.objects.filter(pk=gone.pk))
    jobs.reprocess(Article.objects.filter(pk=kept[0].pk))
    drain()
    pruning.prune()
    settings.BACKSTORY_HOME = tmp_path
    assert sorted(search("dam").ids) == [article.pk for article in kept]
    assert witness.exists() != is_forgotten


def test_sqlites_file_shrinks_once_most_of_it_is_free(backstory, site):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reuses the space")
    site.store([{"title": "Dam opens"}])
    Body.objects.update(text="x" * 20_000_000)
    delete_articles(Article.objects.all())
    backstory("poll")
    assert Path(connection.settings_dict["NAME"]).stat().st_size < 5_000_000
