"""A storyline's page, feed, download and API, from five reports of an invented outbreak."""

import feedparser
import pytest
from lxml import etree

from aggregator.articles import entity_edits, life
from aggregator.models import Article, ArticleNotes, Chronicle, ChronicleDay, Entity, Storyline
from aggregator.pipeline import chronicles, deletion, storylines
from aggregator.pipeline.draining import drain
from labeling.articles import read_article

BEGINS = "An outbreak of cholera in Dunmore has killed three people, health officials said on Monday."
CLOSES = "The water company has closed the Dunmore reservoir after tests linked it to the cholera outbreak."
RISES = "The number of cholera cases in Dunmore has risen to 40, the regional hospital said on Wednesday."
RESIGNS = "Peter Walsh has resigned as head of the water company over its handling of the cholera outbreak in Dunmore."
WARNING = "Everyone in Dunmore should boil their water until this cholera outbreak is over"
APOLOGY = "I am sorry that our reservoir was not tested before the outbreak"
MARKUP = "<img src=x onerror=alert(2)> [a](javascript:alert(1))"
REPORTS = [
    (
        *("Cholera outbreak kills three in Dunmore", "2025-06-02T09:00Z", "Herald"),
        f"{BEGINS}\nDoctors in the town have so far recorded 12 cases of the disease, most of them in children.\n"
        f"“{WARNING},” said Helen Carter, the regional health director.\n"
        "An earlier outbreak of the disease in 1998 killed 45 people in the same valley.",
    ),
    (
        *("Dunmore closes reservoir linked to cholera outbreak", "2025-06-03T09:00Z", "Courier"),
        f"{CLOSES}\nHelen Carter said on Tuesday that the outbreak had grown, with 19 cases reported so far.",
    ),
    ("Cholera cases in Dunmore rise to 40", "2025-06-04T09:00Z", "Herald", RISES),
    (
        *("Dunmore cholera cases rise to 34", "2025-06-04T10:00Z", "Courier"),
        f"Doctors say that Dunmore has 34 cases of cholera, as the outbreak grows {MARKUP}.",
    ),
    (
        *("Water chief resigns over Dunmore cholera outbreak", "2025-06-06T09:00Z", "Herald"),
        f"{RESIGNS}\n“{APOLOGY},” Mr Walsh said.",
    ),
]


def rows(reports):
    return [dict(zip(("title", "published", "publisher", "text"), report, strict=True)) for report in reports]


@pytest.fixture
def outbreak(site):
    return storylines.start("Dunmore cholera outbreak", [article.pk for article in site.store(rows(REPORTS))])


def timeline(person, storyline):
    return person.open(storyline.get_absolute_url()).under("Timeline", "//li/p/span")


def test_the_page_tells_what_happened_who_said_what_and_how_the_figures_moved(outbreak, reader):
    page = reader.open(outbreak.get_absolute_url())
    points = page.under("Timeline", "//li/p/span")
    assert [point for point in points if "34 cases" not in point] == [BEGINS, CLOSES, RISES, RESIGNS]
    assert page.under("Timeline", "//li/h3")[:2] == ["Monday 2 June 2025", "Tuesday 3 June 2025"]
    assert page.under("Timeline", "//li/p/a")[:2] == ["Herald", "Courier"]

    assert set(page.texts("//*[@class='speaker']/*[self::h3 or self::figure]/*[1]")) == {
        *("Helen Carter", f"“{WARNING}”", "Peter Walsh", f"“{APOLOGY}”")
    }
    assert page.texts("//*[@class='speaker'][h3/a='Peter Walsh']//blockquote") == [f"“{APOLOGY}”"]
    assert "Helen Carter The regional health director" in " ".join(page.under("Who is involved", "//li/div/*"))

    assert page.under("Figures", "//h3") == ["Cases"]
    assert page.under("Figures", "//details//strong") == ["34", "40", "19", "12"]
    assert page.texts("//*[@class='meta dispute']") == ["Publishers disagreed on 4 Jun: 40 (Herald), 34 (Courier)"]
    assert MARKUP in page.text and not page.tree.xpath("//@onerror")

    article = Article.objects.get(title__startswith="Water chief")
    for address in (article.get_absolute_url(), f"/story/{article.placement.story_id}/", "/storylines/"):
        assert reader.open(address).href("Dunmore cholera outbreak") == outbreak.get_absolute_url()
    assert RESIGNS in reader.open("/storylines/").text


def test_the_feeds_the_download_and_the_api_say_the_same_with_their_sources(outbreak, visitor):
    address = outbreak.get_absolute_url()
    content = visitor.get(f"{address}feed/").content
    etree.fromstring(content)
    assert [entry.title for entry in feedparser.parse(content).entries] == [title for title, *_ in reversed(REPORTS)]
    points = feedparser.parse(visitor.get(f"{address}feed/?only=turning-points").content).entries
    assert [entry.title for entry in points] == timeline(visitor, outbreak)[::-1]

    download = visitor.get(f"{address}download/")
    text = download.content.decode()
    assert download["Content-Disposition"] == 'attachment; filename="dunmore-cholera-outbreak.md"'
    assert f"- **2025-06-02** {BEGINS} \\[1\\]" in text and f"- **2025-06-02** “{WARNING}” \\[1\\]" in text
    assert "1. [Cholera outbreak kills three in Dunmore](http://localhost/article/" in text
    assert "\\<img src=x onerror=alert(2)\\> \\[a\\](" in text

    (listed,) = visitor.get("/api/v1/storylines").json()["items"]
    assert (listed["id"], listed["size"], listed["latest"]["text"]) == (outbreak.pk, 5, RESIGNS)
    whole = visitor.get(f"/api/v1/storylines/{outbreak.pk}").json()
    assert [point["text"] for point in whole["timeline"]] == timeline(visitor, outbreak)
    assert [day["articles"] for day in whole["coverage"]][-5:] == [1, 1, 2, 0, 1]
    assert {quote["speaker"]["name"]: quote["text"] for quote in whole["quotes"]}["Helen Carter"] == WARNING
    readings = whole["figures"][0]["readings"]
    assert [(one["value"], one["disputed"]) for one in readings] == [(12, False), (19, False), (40, True), (34, True)]
    articles = visitor.get(f"/api/v1/storylines/{outbreak.pk}/articles", {"limit": 2}).json()
    assert (articles["total"], len(articles["items"]), bool(articles["next"])) == (5, 2, True)


def test_a_visitor_gets_no_more_of_an_article_than_its_excerpt_and_nothing_unless_the_site_is_open(
    outbreak, public, visitor
):
    page, api = outbreak.get_absolute_url(), f"/api/v1/storylines/{outbreak.pk}"
    addresses = ["/storylines/", page, f"{page}feed/?only=turning-points", f"{page}download/", api]
    assert [visitor.get(address).status_code for address in addresses] == [302, 302, 403, 302, 401]
    public.SITE_IS_OPEN = True
    Article.objects.update(excerpt="")
    for address in addresses:
        text = visitor.get(address).content.decode()
        assert "Water chief resigns" in text
        assert not any(words in text for words in (BEGINS, RESIGNS, WARNING, "most of them in children")), address


def test_an_edit_a_deletion_and_an_editors_changes_all_show(outbreak, reader, editor):
    first, second, *_, last = Article.objects.order_by("date")
    corrected = "An outbreak of cholera in Dunmore has killed four people, health officials said on Monday."
    given = read_article({"title": first.title, "text": first.body.text.replace(BEGINS, corrected)})
    first.is_imported = False
    life.revise(first, life.NewArticle(given), "", moved=False)
    drain()
    assert timeline(reader, outbreak)[0] == corrected

    storylines.take_out([second.pk])
    assert CLOSES not in timeline(reader, outbreak)

    entity_edits.merge(Entity.objects.get(name="Peter Walsh"), Entity.objects.get(name="Helen Carter"))
    assert reader.open(outbreak.get_absolute_url()).under("Who said what", "//h3/a") == ["Helen Carter"]
    editor.submit("/entity/helen-carter/split/", article=last.pk, name="Paula Walsh")
    assert set(reader.open(outbreak.get_absolute_url()).under("Who said what", "//h3/a")) == {
        *("Helen Carter", "Paula Walsh")
    }

    deletion.delete_articles(Article.objects.filter(pk=last.pk))
    kept = str([list(table.objects.values_list()) for table in (ArticleNotes, ChronicleDay, Chronicle)])
    assert WARNING in kept and APOLOGY not in kept and "has resigned" not in kept


def test_a_strand_has_its_own_page_and_a_merged_storyline_leads_to_the_other(outbreak, site, reader):
    last = Article.objects.order_by("date").last()
    strand = storylines.start("The water company", [last.pk], parent=outbreak)
    assert reader.open(outbreak.get_absolute_url()).href("The water company") == strand.get_absolute_url()
    assert timeline(reader, strand) == [RESIGNS] and RESIGNS in timeline(reader, outbreak)

    french = "Le gouvernement a annoncé une enquête sur l’épidémie de choléra qui frappe la ville de Dunmore."
    (foreign,) = site.store(rows([("Choléra : une enquête est ouverte", "2025-08-09T09:00Z", "Le Matin", french)]))
    other = storylines.start("Enquête", [foreign.pk])
    assert reader.open(other.get_absolute_url()).under("Timeline", "//span[@lang='fr']") == [french]
    storylines.merge(other, outbreak)
    page = reader.open(other.get_absolute_url())
    assert page.path == outbreak.get_absolute_url() and "Choléra : une enquête est ouverte" in page.under("Stories")
    assert {BEGINS, RESIGNS} <= set(timeline(reader, outbreak))  # though June is now summed up as one day
    assert not Chronicle.objects.filter(pk=other.pk).exists()


def test_a_private_storyline_is_at_no_address_for_others(site, reader):
    articles = site.store(rows(REPORTS[:2]))
    storylines.remove([article.pk for article in articles])
    Article.objects.update(audience=99)
    secret = storylines.start("Dunmore cholera outbreak", [article.pk for article in articles])
    assert Chronicle.objects.get().turning_points and Storyline.objects.count() == 1
    page, api = secret.get_absolute_url(), f"/api/v1/storylines/{secret.pk}"
    addresses = [page, f"{page}feed/", f"{page}download/", api, f"{api}/articles"]
    assert {reader.get(address).status_code for address in addresses} == {404}
    assert "Dunmore" not in reader.open("/storylines/").text + reader.get("/api/v1/storylines").content.decode()


def test_articles_that_come_one_at_a_time_for_months_are_summed_up_as_if_they_came_at_once(outbreak, site):
    def stored():
        days = ChronicleDay.objects.filter(storyline=outbreak).order_by("day").values_list("day", "digest")
        return list(days), Chronicle.objects.get(pk=outbreak.pk).coverage

    for cases, day in enumerate(["06-06", "06-20", "07-05", "07-12", "06-25", "07-13", "07-02"], 41):
        report = (f"Dunmore cholera cases reach {cases}", f"2025-{day}T12:00Z", "Post", RISES.replace("40", str(cases)))
        [article] = site.store(rows([report]))
        storylines.put_in(outbreak, [article.pk])
        as_they_came = stored()
        ChronicleDay.objects.all().delete()
        chronicles.update([outbreak.pk])
        assert stored() == as_they_came
    assert sum(as_they_came[1].values()) == 12
