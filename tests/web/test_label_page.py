from aggregator.models import Article, Tag

TEXT = (
    "Shareholders in Voltara approved the takeover by Kestrel Motors today, a month after a battery recall nearly "
    "bankrupted the electric carmaker. Zebulon Quist, a fund manager, said investors had no choice but to sell their "
    "shares. Zebulon Quist had called the price of $21 a share too low."
)


def test_pasted_text_gets_labels_and_background_and_is_not_stored(news, reader):
    before = Article.objects.count(), Tag.objects.count()
    page = reader.submit("/label/", text=TEXT, title="Voltara shareholders approve sale")
    assert page.under("Category")[0] == "Business"
    assert "Zebulon Quist" in " ".join(page.under("Who and what", "//li"))
    assert news("Kestrel Motors agrees").title in page.under("How we got here")
    assert "no-store" in page.response["Cache-Control"]
    assert (Article.objects.count(), Tag.objects.count()) == before
    assert reader.open("/search/", q="Zebulon").headlines == []


def test_a_pasted_link_is_fetched_and_labelled(publisher, visitor):
    html = f"<html><head><title>Voltara is sold</title></head><body><article><p>{TEXT}</p></article></body></html>"
    publisher.serve("/sale", html)
    page = visitor.submit("/label/", text=f" {publisher.url}/sale\n")
    assert page.texts("//h1") == ["Voltara is sold"] and page.under("Category")[0] == "Business"


def test_a_link_that_cannot_be_read_comes_back_with_the_reason(publisher, visitor):
    link = f"{publisher.url}/missing"
    page = visitor.submit("/label/", text=link)
    assert "404" in page.texts("//ul[@class='errorlist']")[0] and page.texts("//textarea") == [link]


def test_an_empty_form_says_what_to_do(visitor):
    assert "Paste a link or some text first" in visitor.submit("/label/", text="  ").text


def test_a_shared_link_fills_the_form_in_and_fetches_nothing(publisher, visitor):
    link = publisher.feed_url
    assert visitor.open("/label/", url=link).texts("//textarea") == [link]
    assert visitor.open("/label/", text=f"Look at this {link}").texts("//textarea") == [link]
    assert not publisher.requests


def test_labelling_is_limited_to_sixty_a_minute(visitor):
    statuses = [visitor.send("/label/", text="http://").status_code for _ in range(61)]
    assert statuses == [200] * 60 + [429]
