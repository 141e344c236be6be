"""Articles on one running matter share a storyline, which keeps its id and follows editors, edits and deletion."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from aggregator.articles import life
from aggregator.models import Article, Body, Job, Membership, Stage, StoredThread, Storyline, ThreadPlace
from aggregator.pipeline import deletion, pruning, storylines
from aggregator.pipeline.draining import drain
from labeling.articles import read_article
from labeling.storylines import closeness
from labeling.storylines.naming import Telling, name_of
from labeling.training.storylines import measure, score

OUTBREAK = [
    "Cholera outbreak in Port Selwyn kills two",
    "Port Selwyn closes wells as cholera outbreak spreads",
    "Cholera vaccines reach Port Selwyn",
    "Port Selwyn cholera outbreak traced to a broken sewer",
    "Cholera cases fall in Port Selwyn",
]
WAR = [
    "Karsovia shells Velmar as the war enters its second week",
    "Missiles hit Velmar overnight in the Karsovia war",
    "Karsovia war: troops mass outside Velmar",
    "Velmar airport hit as Karsovia presses its war",
    "Karsovia war: Velmar garrison holds out under missiles",
    "Karsovia sends more troops to the war at Velmar",
    "Karsovia war: shelling cuts off Velmar",
    "Velmar counts its dead in the Karsovia war",
    "Karsovia war: tanks enter the suburbs of Velmar",
]
PRICES = [
    "Wheat prices soar because of the Karsovia war",
    "Bakers warn of dearer bread as wheat prices climb",
    "Wheat prices reach a record on grain markets",
]


def reports(name, titles, text, first_day=1):
    return [
        {
            "id": f"{name}{n}",
            "title": title,
            "text": f"{title}.\n{text}",
            "published": f"2026-03-{first_day + 2 * n:02}",
        }
        for n, title in enumerate(titles)
    ]


def outbreak():
    return reports("cholera", OUTBREAK, "Doctors are treating patients in the outbreak.")


def war():
    return reports("war", WAR, "The army of Karsovia has attacked the city of Velmar with missiles and artillery.")


def prices():
    text = "Grain traders and millers say that wheat prices have doubled since Karsovia went to war over Velmar."
    return reports("wheat", PRICES, text, first_day=20)


def ids(*public_ids):
    return list(Article.objects.filter(public_id__in=public_ids).values_list("pk", flat=True))


def storyline_of(public_id):
    return Storyline.objects.filter(memberships__article__public_id=public_id).first()


def members(storyline):
    return sorted(storyline.members().values_list("article__public_id", flat=True))


def reprocess():
    life.send_back(list(Article.objects.values_list("pk", flat=True)), Stage.SCRAPED, Job.objects.create())
    drain()


def test_each_running_matter_is_one_named_storyline_and_other_articles_are_in_none(site, news, exported):
    site.store([*news.values(), *outbreak()])
    found = exported("storyline")
    dam, cholera = storyline_of("flood"), storyline_of("cholera0")
    assert {id_ for id_ in found if found[id_] == str(dam.pk)} == {"cracks", "budget", "flood", "inquiry"}
    assert {id_ for id_ in found if found[id_] == str(cholera.pk)} == {row["id"] for row in outbreak()}
    assert (found["opera"], found["cheese"]) == (None, None)
    assert cholera.name == "Port Selwyn cholera outbreak"
    assert "Harlow Dam" in dam.name
    assert (cholera.size, cholera.first_published.day, cholera.last_published.day) == (5, 1, 9)
    assert cholera.lead.public_id == "cholera4"
    assert list(Storyline.objects.alive(cholera.last_published)) == [dam, cholera]
    assert list(Storyline.objects.alive(dam.last_published)) == [dam]


def test_it_begins_when_the_matter_comes_back_and_keeps_its_id_as_it_grows(site):
    seen = []
    for row in outbreak():
        site.store([row])
        seen.append(storyline_of("cholera0"))
    pk = seen[-1].pk
    assert [one and (one.pk, one.size) for one in seen] == [None, (pk, 2), (pk, 3), (pk, 4), (pk, 5)]


@pytest.fixture
def narrow_threads(monkeypatch):
    """The invented reports of the war are far more alike than real ones, and would take in those on prices."""
    monkeypatch.setattr(closeness, "BAR", closeness.BAR + 1)


def test_copies_of_one_text_and_two_reports_of_one_day_are_no_storyline(site, news):
    copies = [news["cheese"] | {"id": f"copy{day}", "published": f"2026-03-0{day}"} for day in (1, 2, 3)]
    site.store([*copies, *(row | {"published": "2026-03-01"} for row in outbreak()[:2])])
    assert not Storyline.objects.exists()


@pytest.mark.usefixtures("narrow_threads")
def test_a_smaller_storyline_becomes_a_strand_of_the_large_one_that_it_is_part_of_and_keeps_its_id(site):
    site.store(prices())
    wheat = storyline_of("wheat0")
    site.store(war())
    whole = storyline_of("wheat0")
    wheat.refresh_from_db()
    assert (whole.name, whole.size, wheat.parent) == ("Karsovia war", 12, whole)
    assert members(wheat) == ["wheat0", "wheat1", "wheat2"]
    assert "wheat price" in wheat.name.lower()

    apart = storylines.set_apart(wheat)
    site.store(reports("more", ["Wheat prices steady on grain markets"], prices()[0]["text"], first_day=27))
    assert (apart.pk, storyline_of("more0"), storyline_of("more0").parent) == (wheat.pk, wheat, None)
    assert storyline_of("war0").size == 9


@pytest.mark.usefixtures("narrow_threads")
def test_a_storyline_keeps_its_id_when_retention_leaves_only_a_strand(site):
    site.store([*war(), *prices()])
    whole = storyline_of("war0")
    deletion.delete_articles(Article.objects.filter(public_id__startswith="war"))
    pruning.prune()
    site.store(reports("more", ["Wheat prices steady on grain markets"], prices()[0]["text"], first_day=27))
    assert (storyline_of("more0"), storyline_of("more0").size) == (whole, 4)


def test_deleting_articles_mends_their_storyline_and_the_last_takes_it_along(site):
    site.store(outbreak())
    storyline, newest = storyline_of("cholera0"), ids("cholera4")
    deletion.delete_articles(Article.objects.filter(pk__in=newest))
    storyline.refresh_from_db()
    assert (storyline.size, storyline.last_published.day, storyline.lead.public_id) == (4, 7, "cholera3")
    site.store([outbreak()[4] | {"id": "again"}])
    assert storyline_of("again") == storyline

    deletion.delete_articles(Article.objects.all())
    pruning.prune()
    assert not (Storyline.objects.exists() or StoredThread.objects.exists())


def test_an_article_that_is_reworded_stays_and_one_that_is_rewritten_leaves(site, news):
    site.store(outbreak())
    storyline = storyline_of("cholera0")
    Article.objects.filter(public_id="cholera3").update(title="Broken sewer caused cholera outbreak")
    Article.objects.filter(public_id="cholera4").update(title=news["cheese"]["title"])
    Body.objects.filter(article__public_id="cholera4").update(text=news["cheese"]["text"])
    reprocess()
    assert members(storyline) == ["cholera0", "cholera1", "cholera2", "cholera3"]


def test_an_editors_corrections_outlive_later_articles_and_reprocessing(site, news):
    *early, late = outbreak()
    site.store([*news.values(), *early])
    dam, cholera = storyline_of("flood"), storyline_of("cholera0")
    storylines.take_out(ids("budget"))
    storylines.put_in(cholera, ids("opera"))
    merged = storylines.rename(storylines.merge(dam, cholera), " Foul   water ")
    assert (merged, Storyline.objects.current(dam.pk)) == (cholera, cholera)

    report = news["inquiry"] | {"id": "report", "title": "Harlow Dam inquiry reports", "published": "2026-04-12"}
    site.store([late, report])
    reprocess()
    (only,) = Storyline.objects.filter(merged_into=None)
    assert (only, only.name) == (cholera, "Foul water")
    assert members(only) == [*(row["id"] for row in outbreak()), "cracks", "flood", "inquiry", "opera", "report"]
    assert storylines.rename(only, "").name != "Foul water"


def test_a_story_that_an_editor_took_out_takes_its_later_articles_along(site):
    *earlier, last = outbreak()
    site.store([*earlier, last := last | {"published": "2026-03-20"}])
    assert storyline_of("cholera4")
    storylines.take_out(ids("cholera4"))
    site.store([last | {"id": "reprint", "publisher": "Coast Herald"}])
    assert (storyline_of("reprint"), storyline_of("cholera0").size) == (None, 4)


def test_retention_spares_an_article_that_an_editor_put_in(site, news, settings):
    site.store([news["opera"], *outbreak()[:3]])
    storylines.put_in(storyline_of("cholera0"), ids("opera"))
    settings.RETENTION_DAYS, long_ago = 1, timezone.now() - timedelta(days=9)
    Article.objects.update(stored_at=long_ago, date=long_ago)
    deletion.delete_some_expired()
    assert site.titles() == [news["opera"]["title"]]


def test_private_articles_neither_join_nor_make_a_public_storyline(site):
    first, _, *private = outbreak()
    site.store([first])
    life.store([life.NewArticle(read_article(row)) for row in private], is_imported=True, audience=7)
    drain()
    (storyline,) = Storyline.objects.all()
    assert (storyline.audience, members(storyline)) == (7, ["cholera2", "cholera3", "cholera4"])
    assert set(Membership.objects.values_list("audience", flat=True)) == {7}
    with pytest.raises(storylines.StorylineError, match="private"):
        storylines.put_in(storyline, ids("cholera0"))
    with pytest.raises(storylines.StorylineError, match="private"):
        storylines.merge(storyline, storylines.start("Cholera", ids("cholera0")))


def test_articles_that_were_linked_before_there_were_storylines_are_grouped_without_being_labelled(site):
    site.store(outbreak())
    for table in (ThreadPlace, StoredThread, Storyline):
        table.objects.all().delete()
    (migration,) = [
        one for (_, name), one in MigrationLoader(None).disk_migrations.items() if name.endswith("_threads")
    ]
    migration.operations[-1].code(apps, SimpleNamespace(connection=connection))
    assert not life.waiting_for_labels().exists()
    drain()
    assert storyline_of("cholera0").size == 5


def test_one_matter_in_three_languages_is_one_storyline(site):
    texts = [
        "Norway evacuates thousands as floods burst a dam north of Oslo",
        "Hochwasser in Norwegen: Tausende Menschen nach einem Dammbruch nördlich von Oslo in Sicherheit gebracht",
        "Inondations en Norvège : des milliers de personnes évacuées après la rupture d'un barrage au nord d'Oslo",
    ]
    site.store({"id": f"flood{n}", "title": text, "published": f"2026-03-0{n + 1}"} for n, text in enumerate(texts))
    assert (storyline_of("flood0").size, storyline_of("flood0").name) == (3, texts[0])


def test_a_name_is_in_one_language_and_is_a_headline_where_they_agree_on_nothing():
    french = [Telling(title, "", [], [], "fr") for title in ("Pourquoi le barrage cède ?", "Le barrage de Harlow cède")]
    assert name_of(french) == "Le barrage de Harlow cède"
    assert name_of([*french, Telling("Harlow Dam gives way | Ann Lee", "", [], [])]) == "Harlow Dam gives way"


def test_the_measure_is_fair_to_any_level_of_a_chain():
    chains = [["war", "oil"], ["war", "oil"], ["war"], ["war"], []]
    assert (
        measure(chains, [1, 1, 2, 2, None])
        == measure(chains, [1, 1, 1, 1, None])
        == dict.fromkeys(["F1", "precision", "recall"], 1)
    )
    assert measure(chains, [1, 1, None, None, 1]) == pytest.approx({"F1": 0.4, "precision": 1 / 3, "recall": 0.5})


@pytest.mark.thorough
@pytest.mark.floor
def test_storylines_keep_their_dev_scores(shared):
    scores = score(shared / "data")
    assert scores["fortnight F1"] >= 0.76
    assert scores["fortnight precision"] >= 0.80
    assert scores["dev-events F1"] >= 0.61
