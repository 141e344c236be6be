from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from aggregator.models import Article, Invitation, Listing, Source, Stage, Tag
from aggregator.pipeline.draining import drain
from aggregator.readers.accounts import setup_path

ARTICLES = "/admin/aggregator/article/"


def listed(who, **filters):
    return who.open(ARTICLES, **filters).texts("//th[@class='field-headline']")


def test_articles_are_filtered_by_stage_error_source_category_and_model_version(news, editor):
    article, source = news("How to make"), Source.objects.create(url="http://127.0.0.1:9/feed", title="Post")
    Article.objects.filter(category="US").update(category="World")
    Article.objects.filter(pk=article.pk).update(stage=Stage.SCRAPED, error="Oh", category="US", model_version="old")
    Listing.objects.create(source=source, article=article)
    offered = editor.open(ARTICLES).tree.xpath("//*[@id='changelist-filter']//a/@href")
    for name, value in {
        "stage__exact": 10,
        "error": "aside",
        "source": source.pk,
        "category__exact": "US",
        "version": "old",
    }.items():
        assert f"?{name}={value}" in offered
        assert listed(editor, **{name: value}) == [article.title]
    assert listed(editor, q="lentil") == [article.title]


@pytest.mark.parametrize("action", ["scrape_again", "label_again", "link_again"])
def test_a_selection_is_reprocessed_with_progress_while_its_labels_stay_up(news, editor, action):
    article = news("Eastport Rovers win")
    status = editor.submit(ARTICLES, action=action, _selected_action=[article.pk, news("How to make").pk])
    assert status.path == "/admin/status/" and "0 of 2" in status.text
    assert editor.open(article.get_absolute_url()).under("Category")[0] == "Sports"
    drain()
    assert "2 of 2" in editor.open("/admin/status/").text


def test_everything_can_be_reprocessed(news, administrator):
    status = administrator.submit("/admin/status/reprocess/", step="link")
    assert "0 of 50" in status.text
    assert status.texts("//div[@id='progress']/table[1]//tr[3]/td") == ["50", "0"]


def test_scraping_everything_again_is_confirmed_first(news, administrator):
    assert "publishers of 50 articles" in administrator.submit("/admin/status/reprocess/", step="scrape").text
    assert not Article.objects.exclude(job=None).exists()
    assert "0 of 50" in administrator.submit("/admin/status/reprocess/", step="scrape", confirmed="yes").text


def test_the_admin_offers_to_relabel_only_what_an_older_model_labelled(news, administrator):
    assert "older model" not in administrator.open("/admin/").text
    Article.objects.filter(title__contains="Voltara").update(model_version="old")
    assert "4 articles were labelled by an older model" in administrator.open("/admin/").text
    assert "0 of 4" in administrator.submit("/admin/status/reprocess/", step="label", outdated="yes").text
    drain()
    assert not Article.objects.filter(model_version="old")


def test_the_status_page_counts_failures_by_stage_and_links_to_them(news, administrator):
    Article.objects.filter(title__contains="Voltara").update(stage=Stage.SCRAPED, error="It crashed.")
    status = administrator.open("/admin/status/")
    assert status.texts("//div[@id='progress']/table[1]//tr[2]/td") == ["0", "4"]
    failed = administrator.open(status.tree.xpath("//div[@id='progress']/table[1]//tr[2]//a/@href")[0])
    assert failed.texts("//td[@class='field-problem']") == ["It crashed."] * 4


def test_a_category_changed_in_the_admin_is_a_correction(news, editor):
    article = news("Eastport Rovers win")
    editor.send(f"{ARTICLES}{article.pk}/change/", category="Business")
    correction = Article.objects.get(pk=article.pk).category_correction
    assert (correction.category, correction.editor) == ("Business", editor.user)
    assert article.title in editor.open("/category/business/").headlines


def test_an_administrator_deletes_an_article_that_has_labels_links_and_marks(news, administrator):
    article = news("Voltara sold")
    administrator.open(article.get_absolute_url())
    administrator.send(f"{ARTICLES}{article.pk}/delete/", post="yes")
    assert administrator.get(article.get_absolute_url()).status_code == 404
    assert len(administrator.open("/search/", q="Voltara").headlines) == 3


def test_deleting_an_account_does_not_show_its_interests(reader, administrator):
    reader.send("/interests/set/", subject="category:Law and Order", stance="follow")
    confirmation = f"/admin/auth/user/{reader.user.pk}/delete/"
    assert "Law and Order" not in administrator.open(confirmation).text
    administrator.send(confirmation, post="yes")
    assert [user.username for user in User.objects.all()] == ["ada"]


@pytest.mark.parametrize(("role", "staff"), [("reader", False), ("editor", True)])
def test_an_invitation_makes_one_account_with_its_role(administrator, public, person, role, staff):
    (link,) = administrator.submit("/admin/aggregator/invitation/add/", role=role).texts("//code")
    password = {"password1": "correct horse battery", "password2": "correct horse battery"}
    assert "Welcome, nell" in person().submit(link, username="nell", **password).text
    assert User.objects.filter(username="nell", is_staff=staff, is_superuser=False).exists()
    assert person().send(link, username="eve", **password).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_healthz_and_the_admin_tell_when_labelling_has_stalled(waiting, visitor, administrator):
    assert visitor.get("/healthz").json() == {"ok": True, "problems": []}
    Article.objects.update(due_at=timezone.now() - timedelta(hours=3))
    stalled = visitor.get("/healthz")
    assert stalled.status_code == 503
    assert stalled.json()["problems"][0] in administrator.open("/admin/").text


def test_a_long_list_is_not_counted_to_its_end_but_can_be_paged_and_selected_whole(news, editor, monkeypatch):
    monkeypatch.setattr("aggregator.admin.editors.PAGES_AHEAD", 2)
    monkeypatch.setattr("aggregator.admin.articles.ArticleAdmin.list_per_page", 5)
    assert "Select all 15+ articles" in editor.open(ARTICLES).text
    assert "50 articles" in editor.open(ARTICLES, p=10).text
    chosen = {"action": "link_again", "select_across": 1, "_selected_action": [news("How to make").pk]}
    assert "0 of 50" in editor.submit(ARTICLES, **chosen).text


def test_a_tag_is_found_by_part_of_its_name(news, editor):
    names = editor.open("/admin/aggregator/tag/", q=" oltar ").texts("//th[@class='field-name']")
    assert names and all("Voltara" in name for name in names)


def test_on_a_large_site_an_old_tag_is_found_by_its_start_or_by_any_word(news, editor, monkeypatch):
    monkeypatch.setattr("aggregator.admin.tags.NEWEST_READ", 0)
    tag = Tag.objects.filter(name__regex=r"^\w{5,} \w{5,}$", rows__rank=0).first()
    for typed in (tag.name[:4], tag.name.split()[1]):
        assert tag.name in editor.open("/admin/aggregator/tag/", q=typed).texts("//th[@class='field-name']")


def test_many_outdated_articles_are_counted_only_so_far(news, administrator, monkeypatch):
    Article.objects.update(model_version="older")
    assert "50 articles were labelled by an older model" in administrator.open("/admin/").text
    monkeypatch.setattr("aggregator.admin.status.MOST_COUNTED", 20)
    assert "Over 20 articles were labelled by an older model" in administrator.open("/admin/").text


def test_healthz_tells_when_the_sentence_model_is_missing(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("BACKSTORY_MODELS", str(tmp_path))
    answer = visitor.get("/healthz")
    assert answer.status_code == 503 and "sentence model" in answer.json()["problems"][0]


@pytest.mark.parametrize(
    ("address", "fields"),
    [
        ("{}/change/", {"username": "ada", "is_active": "on", "is_superuser": "on"}),
        ("{}/change/", {"username": "ada", "is_active": "on", "is_staff": "on"}),
        ("{}/change/", {"username": "ada", "is_staff": "on", "is_superuser": "on"}),
        ("{}/password/", {"usable_password": "false", "unset-password": "1"}),
        ("{}/delete/", {"post": "yes"}),
        ("", {"action": "delete_selected", "post": "yes"}),
    ],
)
def test_the_last_administrator_cannot_be_removed_until_there_is_another(administrator, person, address, fields):
    pk = administrator.user.pk
    address, ada = f"/admin/auth/user/{address.format(pk)}", User.objects.filter(pk=pk).values_list
    before = list(ada())
    assert "no administrator" in administrator.submit(address, _selected_action=pk, **fields).text
    assert list(ada()) == before
    person("bea", is_staff=True, is_superuser=True)
    administrator.send(address, _selected_action=pk, **fields)
    assert list(ada()) != before


def test_a_site_whose_superuser_is_not_staff_gets_a_new_link_and_its_readers_still_sign_in(person):
    person("ada", is_superuser=True)
    assert "site’s administrator" in person().open(setup_path()).text
    assert person().open("/login/").texts("//h1") == ["Sign in"]


def test_a_job_whose_articles_a_later_one_took_is_superseded_and_a_finished_one_is_not(news, editor, administrator):
    editor.send(ARTICLES, action="link_again", _selected_action=[news("How to make").pk])
    drain()
    administrator.send("/admin/status/reprocess/", step="label")
    rows = administrator.submit("/admin/status/reprocess/", step="link").texts("//table[2]/tbody/tr")
    assert ["superseded" in row for row in rows] == [False, True, False]
    assert rows[0].endswith("0 of 50") and "0 done" in rows[1] and rows[2].endswith("1 of 1")


def test_sources_show_their_errors_first_and_are_found_by_address_but_never_by_a_secret(administrator):
    Source.objects.create(url="http://127.0.0.1:9/other", title="Another")
    Source.objects.create(
        url="http://127.0.0.2:9/feed?token=hunter2", credentials="me:swordfish", title="Post", failures=1, error="Gone."
    )

    def found(**query):
        return administrator.open("/admin/aggregator/source/", **query).texts("//th[@class='field-source']")

    assert found()[0].endswith("Gone.") and "hunter2" not in found()[0]
    for typed in ("127.0.0.2", "post", "http://127.0.0.2:9/feed?token=hunter2", "9/feed?token=wrong"):
        assert found(q=typed) == found()[:1]
    assert found(q="hunter") == found(q="swordfish") == []


def test_an_expired_invitation_is_not_listed_as_open(administrator):
    for note in ("For Nell", "For Omar"):
        administrator.send("/admin/aggregator/invitation/add/", role="reader", note=note)
    Invitation.objects.filter(note="For Nell").update(expires_at=timezone.now())
    assert administrator.open("/admin/aggregator/invitation/").texts("//tbody//th") == ["For Omar"]
