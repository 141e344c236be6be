"""Which items of a feed are one article, and which are two."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from publisher import DAM, page

from aggregator.addresses import url_key
from aggregator.formats import identity
from aggregator.formats.items import Item
from aggregator.models import Article
from aggregator.pipeline.deletion import delete_articles
from aggregator.readers.subscriptions import remove_from_site
from labeling import articles

MONDAY = "Mon, 02 Mar 2026 09:00:00 GMT"
TUESDAY = "Tue, 03 Mar 2026 09:00:00 GMT"


@pytest.fixture(autouse=True)
def _followed(request):
    if "site" in request.fixturenames:
        request.getfixturevalue("site").follow(request.getfixturevalue("publisher").feed_url)


@pytest.mark.parametrize(
    "edit",
    [
        {},
        {"guid": "https://post.example/dam-opens-after-delay"},
        {"link": "/dam-opens-after-delay"},
        {"pubDate": TUESDAY, "description": "Late, but open."},
    ],
)
def test_an_edited_headline_updates_the_article_instead_of_repeating_it(publisher, site, edit):
    publisher.post(guid="a1", title="Dam opens", link="/dam", pubDate=MONDAY)
    site.poll()
    publisher.edit("a1", title="Dam opens after delay", **edit)
    site.poll()
    [result] = site.export()
    assert (result["title"], result["published"]) == ("Dam opens after delay", "2026-03-02T09:00:00Z")


def test_an_edited_article_is_scraped_and_labelled_again(publisher, site):
    publisher.post(guid="a1", title="Dam opens", link="/dam", html=page())
    site.poll()
    correction = "The European Union lent the money, and the European Union now wants it back."
    publisher.serve("/dam", page(paragraphs=[correction, *DAM]))
    publisher.edit("a1", description="The dam opens, on borrowed money.")
    site.poll()
    [result] = site.export()
    assert result["text"].startswith(correction)
    assert "European Union" in [entity["name"] for entity in result["entities"]]


def test_an_unchanged_item_is_not_scraped_again(publisher, site):
    publisher.post(guid="a1", title="Dam opens", link="/dam", pubDate=MONDAY, html=page())
    site.poll()
    publisher.edit("a1", pubDate=TUESDAY)
    site.poll()
    assert publisher.paths().count("/dam") == 1


def test_two_items_that_share_a_guid_are_two_articles(publisher, site):
    publisher.post(guid="same", title="Dam opens", link="/dam", pubDate=MONDAY)
    publisher.post(guid="same", title="Bridge closes", link="/bridge", pubDate=MONDAY)
    site.poll()
    site.poll()
    assert site.titles() == ["Dam opens", "Bridge closes"]


@pytest.mark.parametrize("date", [MONDAY, TUESDAY])
def test_a_reused_guid_does_not_overwrite_an_article_that_has_left_the_feed(publisher, site, date):
    publisher.post(guid="1", title="Dam opens", link="/dam", pubDate=MONDAY)
    site.poll()
    publisher.edit("1", title="Bridge closes", link="/bridge", pubDate=date)
    site.poll()
    assert site.titles() == ["Dam opens", "Bridge closes"]


@pytest.mark.parametrize("links", [("/notes", "/notes"), ("/notes#1", "/notes#2"), ("/", "/")])
def test_items_that_share_a_link_keep_their_own_text(publisher, site, links):
    publisher.serve("/notes", page())
    publisher.post(title="First note", link=links[0], description="The dam opened.")
    publisher.post(title="Second note", link=links[1], description="The bridge closed.")
    site.poll()
    site.poll()
    assert [result["text"] for result in site.export()] == ["The dam opened.", "The bridge closed."]


def test_each_new_item_on_a_page_that_older_items_share_is_a_new_article(publisher, site):
    publisher.post(title="First note", link="/notes")
    site.poll()
    publisher.post(title="Second note", link="/notes")
    site.poll()
    publisher.items[:] = [{"title": "Third note", "link": "/notes"}]
    site.poll()
    assert site.titles() == ["First note", "Second note", "Third note"]


@pytest.mark.parametrize("fields", [{}, {"link": "/dam"}, {"link": "/dam", "pubDate": "some day soon"}])
def test_an_item_with_no_guid_or_date_is_stored_once_and_its_date_stays_put(publisher, site, fields):
    publisher.post(title="Dam opens", **fields)
    site.poll()
    first = Article.objects.get()
    site.poll()
    assert first.published is not None
    assert list(Article.objects.values_list("published", "date")) == [(first.published, first.date)]


def test_one_link_in_two_feeds_is_one_article_listed_under_both(publisher, publishers, site):
    other = publishers()
    site.follow(other.feed_url)
    publisher.post(guid="a", title="Dam opens", link=f"{publisher.url}/dam?utm_source=rss&id=4")
    other.post(guid="b", title="The dam is open", link=f"{publisher.url}/dam?id=4&fbclid=xyz")
    site.poll()
    site.poll()
    listed_under = Article.objects.get().listings.values_list("source__url", flat=True)
    assert set(listed_under) == {publisher.feed_url, other.feed_url}


def test_a_link_repeated_with_tracking_parameters_is_one_article(publisher, site):
    publisher.post(guid="a", title="Dam opens", link="/dam", description="One summary.")
    publisher.post(guid="b", title="Dam opens", link="/dam?utm_medium=feed", description="Another.")
    site.poll()
    assert site.titles() == ["Dam opens"]


def test_links_that_differ_in_a_meaningful_parameter_are_two_articles(publisher, site):
    publisher.post(title="Notice", link="/story?id=1")
    publisher.post(title="Notice", link="/story?id=2")
    site.poll()
    assert [result["url"] for result in site.export()] == [f"{publisher.url}/story?id={n}" for n in (1, 2)]


def test_one_wire_text_on_three_sites_is_one_viewpoint_and_never_its_own_background(publisher, publishers, site):
    for day, one in enumerate([publisher, publishers(), publishers()], start=1):
        one.post(title="Dam opens", link="/dam", pubDate=f"2026-03-0{day}T09:00:00Z", html=page())
        site.follow(one.feed_url)
    site.poll()
    assert [result["background"] for result in site.export()] == [[], [], []]
    assert Article.objects.filter(placement__copy_of=None).get().placement.story.viewpoints == 1


@pytest.mark.parametrize("fields", [{"link": "/dam"}, {}])
def test_a_deleted_article_stays_deleted_even_if_its_item_is_edited(publisher, site, fields):
    publisher.post(guid="a1", title="Dam opens", **fields)
    site.poll()
    delete_articles(Article.objects.all())
    publisher.edit("a1", title="Dam opens after delay")
    site.poll()
    assert site.titles() == []


def test_another_feed_does_not_bring_a_deleted_article_back(publisher, publishers, site):
    publisher.post(title="Dam opens", link="/dam")
    site.poll()
    delete_articles(Article.objects.all())
    other = publishers()
    other.post(title="Dam opens", link=f"{publisher.url}/dam")
    site.follow(other.feed_url)
    site.poll()
    assert site.titles() == []


def test_removing_a_source_and_adding_it_again_doubles_nothing(publisher, site):
    publisher.post(title="Dam opens", link="/dam")
    publisher.post(title="A note with no link")
    site.poll()
    remove_from_site(site.follow(publisher.feed_url))
    site.follow(publisher.feed_url)
    site.poll()
    assert site.titles() == ["Dam opens", "A note with no link"]


# Few values for each field, so that items often share some of them.
START = datetime(2026, 3, 2, tzinfo=UTC)
items = st.builds(
    lambda guid, link, title, text, day: Item(articles.GivenArticle(None, title, text, link, day), guid),
    st.sampled_from(["", "a", "b", "c"]),
    st.sampled_from(
        ["", "https://post.example/", "https://post.example/1", "https://post.example/1#x", "http://b.example/2"]
    ),
    st.sampled_from(["", "One", "Two", "Three"]),
    st.sampled_from(["", "Some text.", "Other text."]),
    st.sampled_from([None, START, START + timedelta(days=1)]),
)
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def keys(document):
    return [found for _, found in identity.distinct(document)]


@seeded
@given(st.lists(items, max_size=8), st.data())
def test_any_part_of_a_feed_polled_again_in_any_order_holds_nothing_new(document, data):
    known = dict(enumerate(keys(document)))
    again = data.draw(st.permutations(list(known)))[: data.draw(st.integers(0, 8))]
    assert identity.pair([known[name] for name in again], known) == dict(enumerate(again))


@seeded
@given(st.lists(items, max_size=8), st.lists(items, max_size=8))
def test_no_two_items_are_taken_for_one_article_and_none_for_one_it_shares_nothing_with(before, after):
    known, new = dict(enumerate(keys(before))), keys(after)
    pairs = identity.pair(new, known)
    assert len(set(pairs.values())) == len(pairs)
    for position, name in pairs.items():
        shared = [ours for ours, theirs in zip(known[name][:4], new[position][:4], strict=True) if ours == theirs]
        assert any(shared) or len(shared) == 4


@seeded
@given(st.integers(1, 6), st.data())
def test_a_change_to_any_one_field_of_each_item_in_a_sound_feed_makes_nothing_new(count, data):
    def item(n, changed=None):
        fields = {"title": f"Title {n}", "text": f"Text {n}", "url": f"https://post.example/{n}"}
        article = articles.GivenArticle(
            **{name: f"{value}x" if name == changed else value for name, value in fields.items()}
        )
        day = START + timedelta(days=n + 10 * (changed == "published"))
        return Item(replace(article, published=day), f"{n}x" if changed == "guid" else f"{n}")

    edited = [item(n, data.draw(st.sampled_from(["title", "text", "url", "published", "guid"]))) for n in range(count)]
    known = dict(enumerate(keys([item(n) for n in range(count)])))
    assert identity.pair(keys(edited), known) == {n: n for n in range(count)}


words = st.text("abcxyz019", min_size=1, max_size=6)


@seeded
@given(words, words, words, st.sampled_from(["utm_source", "utm_campaign", "fbclid", "gclid", "at_medium"]))
def test_an_address_keeps_its_key_through_respelling_and_loses_it_with_a_parameter(path, value, noise, tracker):
    key = url_key(f"https://post.example/{path}?id={value}&p=2")
    assert url_key(f"http://WWW.Post.example:80/{path}/?p=2&{tracker}={noise}&id={value}#{noise}") == key
    assert url_key(f"https://post.example/{path}?id={value}{noise}&p=2") != key
    assert url_key(f"https://post.example/{path}{noise}?id={value}&p=2") != key
