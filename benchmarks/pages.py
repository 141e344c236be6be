"""Times each kind of page on the site in BACKSTORY_HOME, as a signed-in administrator. It leaves no change behind.

python -m benchmarks.pages
"""

import statistics
import time

from aggregator.startup import start_django

ROUNDS = 20


def addresses() -> dict[str, str]:
    from django.db.models import Count

    from aggregator.models import Article, ArticleEntity, ArticleTag, Story

    recent = Article.objects.order_by("-date").values("pk")[:1000]
    story = Story.objects.filter(lead__in=recent).order_by("-size")[0]
    tags = ArticleTag.objects.filter(article__in=recent).values_list("tag__slug").annotate(n=Count("*"))
    tag = tags.order_by("-n")[0][0]
    entities = ArticleEntity.objects.filter(article__in=recent).values_list("entity__slug").annotate(n=Count("*"))
    entity = entities.order_by("-n")[0][0]
    return {
        "Front page": "/",
        "Latest": "/latest/",
        "For you": "/for-you/",
        "Category": "/category/business/",
        "Commonest tag": f"/tag/{tag}/",
        "Search": "/search/?q=prime+minister+-football",
        "Article": f"/article/{story.lead_id}/",
        "Largest story": f"/story/{story.pk}/",
        "Trending": "/trending/",
        "Commonest entity": f"/entity/{entity}/",
        "Briefing": "/brief/?topic=oil+prices",
        "Atom feed": f"/feed/?tag={tag}",
        "API: articles": "/api/v1/articles",
        "API: stories": "/api/v1/stories",
        "Admin: articles": "/admin/aggregator/article/",
        "Admin: status": "/admin/status/",
    }


def main() -> None:
    start_django()
    from django.contrib.auth.models import User
    from django.db import connection, transaction
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from aggregator.models import Article
    from aggregator.web import interests
    from aggregator.web.warming import warm_up

    warm_up()
    print(
        f"{Article.objects.count():,} articles\n\n| Page | CPU, median ms | Slowest ms | Queries |\n|---|---|---|---|"
    )
    with transaction.atomic():
        user, client = User.objects.create_superuser("benchmark"), Client(headers={"host": "localhost"})
        client.force_login(user)
        interests.set_stance(user, "category", "Science", "follow")
        for article in Article.objects.order_by("-date")[:5]:
            interests.vote(user, article, 1)
        for name, address in addresses().items():
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200, address
            count, times = len(queries), []
            for _ in range(ROUNDS):
                started = time.process_time()
                client.get(address)
                times.append(1000 * (time.process_time() - started))
            print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} | {count} |")
        transaction.set_rollback(True)


if __name__ == "__main__":
    main()
