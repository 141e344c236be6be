from django.core.files.uploadedfile import SimpleUploadedFile

from aggregator.models import Article, Source

OPML = b"""<opml version="2.0"><body><outline text="Local">
<outline text="Post" xmlUrl="http://127.0.0.1:9/post"/><outline text="Herald" xmlUrl="http://127.0.0.1:9/herald"/>
</outline></body></opml>"""


def test_adding_a_source_replaces_the_samples_and_removing_it_keeps_its_articles(news, publisher, administrator):
    publisher.post(guid="a", title="Dam opens", link="/dam")
    assert "Working." in administrator.submit("/sources/", url=publisher.feed_url).text
    assert administrator.open("/latest/").headlines == ["Dam opens"]
    assert "already" in administrator.submit("/sources/", url=publisher.feed_url).text
    assert "Its articles stay" in administrator.submit(f"/sources/{Source.objects.get().pk}/remove/").text
    assert not Source.objects.exists() and Article.objects.count() == 1


def test_a_bad_address_comes_back_with_the_reason_and_the_samples_stay(news, administrator):
    page = administrator.submit("/sources/", url="ftp://127.0.0.1/feed")
    assert page.texts("//p[@role='alert']") and page.tree.xpath("//input[@name='url']/@value") == [
        "ftp://127.0.0.1/feed"
    ]
    assert Article.objects.count() == 50


def test_failing_sources_come_first_with_their_reason_and_no_secret_is_shown(administrator):
    Source.objects.create(url="http://127.0.0.1:9/a", title="Alpha")
    url = "http://127.0.0.1:9/z?token=hunter2"
    failing = Source.objects.create(url=url, credentials="me:hunter2", title="Zulu", error="It answered 500.")
    page = administrator.open("/sources/")
    assert page.texts("//ul[contains(@class, 'sources')]/li/div/strong") == ["Zulu", "Alpha"]
    assert "Failing. It answered 500." in page.text
    for address in (
        "/sources/",
        "/sources/export/",
        "/admin/aggregator/source/",
        f"/admin/aggregator/source/{failing.pk}/change/",
    ):
        content = administrator.get(address).content
        assert b"Zulu" in content and b"hunter2" not in content


def test_only_an_administrator_sees_a_feeds_address(reader):
    Source.objects.create(url="http://127.0.0.1:9/members/hunter2.xml", title="Alpha")
    page = reader.open("/sources/")
    assert "Alpha" in page.text and "hunter2" not in page.text
    assert reader.get("/sources/export/").status_code == 403


def test_an_exported_opml_file_imports_to_the_same_sources(administrator):
    assert "Added 2 sources." in administrator.submit("/sources/import/", file=SimpleUploadedFile("a.opml", OPML)).text
    exported = administrator.get("/sources/export/").content
    Source.objects.filter(title="Post").delete()
    again = administrator.submit("/sources/import/", file=SimpleUploadedFile("b.opml", exported))
    assert "Added 1 source. 1 was here already." in again.text
    assert set(Source.objects.values_list("title", "folder")) == {("Post", "Local"), ("Herald", "Local")}


def test_a_file_that_is_not_opml_is_refused_with_a_message(administrator):
    page = administrator.submit("/sources/import/", file=SimpleUploadedFile("notes.txt", b"my feeds"))
    assert "OPML" in page.texts("//p[@class='notice error']")[0]
