import pytest

from aggregator.models import ApiToken, Article

TEXT = "The striker scored twice as Eastport Rovers beat Northgate United in the Federation Cup final."


def get(who, path, **query):
    response = who.get(f"/api/v1/{path}", query)
    assert response.status_code == 200, response.content
    return response.json()


def bearer(owner):
    (token,) = owner.submit("/account/tokens/", name="script").texts("//code[@id='new-token']")
    return {"authorization": f"Bearer {token}"}


def test_the_schema_describes_each_endpoint_and_how_to_send_a_token(visitor):
    schema = get(visitor, "openapi.json")
    paths = {"articles", "articles/{id}", "articles/{id}/background", "label", "stories", "stories/{id}"}
    assert {f"/api/v1/{path}" for path in paths} <= set(schema["paths"])
    assert list(schema["components"]["securitySchemes"].values()) == [{"type": "http", "scheme": "bearer"}]


def test_following_next_reaches_every_article_once_newest_first(news, visitor):
    page = get(visitor, "articles", limit=20)
    items = page["items"]
    while page["next"]:
        page = visitor.get(page["next"]).json()
        items += page["items"]
    assert [item["id"] for item in items] == list(Article.objects.order_by("-date").values_list("pk", flat=True))


def test_articles_are_searched_and_narrowed_as_on_the_pages(news, visitor):
    found = get(visitor, "articles", q="Voltara -union -unions", publisher="the-daily-ledger", sort="newest")
    assert [item["id"] for item in found["items"]] == [news("Kestrel Motors agrees").pk, news("Voltara recalls").pk]
    assert found["total"] == 2


def test_an_article_leads_to_its_labels_background_and_story(news, visitor):
    stored = news("Kestrel Motors agrees")
    article = get(visitor, f"articles/{stored.pk}")
    assert (article["category"], article["text"]) == ("Business", stored.body.text)
    assert len(article["category_scores"]) == 12 and "Kestrel Motors" in [e["name"] for e in article["entities"]]
    assert news("Voltara recalls").pk in [
        link["article"]["id"] for link in get(visitor, f"articles/{stored.pk}/background")
    ]
    story = get(visitor, f"stories/{article['story']}")
    assert [view["article"]["publisher"] for view in story["viewpoints"]] == ["Continental Wire", "The Daily Ledger"]
    assert story["id"] in [each["id"] for each in get(visitor, "stories", publishers=2)["items"]]


def test_text_is_labelled_and_not_stored(news, visitor):
    answer = visitor.post("/api/v1/label", {"text": TEXT}, "application/json").json()
    assert answer["category"] == "Sports" and answer["tags"]
    assert news("Eastport Rovers win").pk in [link["article"]["id"] for link in answer["background"]]
    assert Article.objects.count() == 50


def test_a_page_on_another_site_cannot_make_a_local_one_fetch_a_link(publisher, visitor):
    assert visitor.post("/api/v1/label", f'{{"url": "{publisher.feed_url}"}}', "text/plain").status_code == 415
    assert not publisher.requests


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("articles?limit=0", 422),
        ("articles?from=soon", 422),
        ("articles?tag=nothing", 400),
        ("articles/7", 404),
        ("stories/7", 404),
    ],
)
def test_a_bad_request_is_answered_in_json(visitor, path, status):
    response = visitor.get(f"/api/v1/{path}")
    assert response.status_code == status and response.json()["detail"]


def test_a_public_site_needs_a_token_which_only_its_owner_can_revoke(public, reader, visitor, person):
    headers = bearer(reader)
    token = ApiToken.objects.get()
    assert headers["authorization"].split()[1] not in token.digest + reader.open("/account/").text
    assert visitor.get("/api/v1/articles").status_code == 401
    person("omar").send(f"/account/tokens/{token.pk}/revoke/")
    assert visitor.get("/api/v1/articles", headers=headers).status_code == 200
    assert visitor.get("/account/", headers=headers).status_code == 302
    reader.send(f"/account/tokens/{token.pk}/revoke/")
    assert visitor.get("/api/v1/articles", headers=headers).status_code == 401


def test_a_deactivated_accounts_token_stops_working(reader, visitor):
    headers = bearer(reader)
    reader.user.is_active = False
    reader.user.save()
    assert visitor.get("/api/v1/stories", headers=headers).status_code == 401


def test_a_visitor_to_an_open_site_cannot_label(public, visitor):
    public.SITE_IS_OPEN = True
    assert visitor.post("/api/v1/label", {"text": TEXT}, "application/json").status_code == 401


def test_each_caller_has_a_rate_limit_of_their_own(reader, visitor):
    for _ in range(60):
        assert visitor.post("/api/v1/label", {}, "application/json").status_code == 400
    refused = visitor.post("/api/v1/label", {}, "application/json")
    assert refused.status_code == 429 and int(refused["Retry-After"]) <= 60
    assert visitor.post("/api/v1/label", {"text": TEXT}, "application/json", headers=bearer(reader)).status_code == 200
