import datetime

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import aggregator.models.readers


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Article",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("public_id", models.CharField(max_length=500, unique=True)),
                ("public_id_is_number", models.BooleanField(default=False)),
                ("title", models.TextField(blank=True)),
                ("excerpt", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                ("url_key", models.CharField(blank=True, max_length=32)),
                ("image_url", models.TextField(blank=True)),
                ("kicker", models.TextField(blank=True)),
                ("feed_categories", models.JSONField(blank=True, default=list)),
                ("published", models.DateTimeField(blank=True, null=True)),
                ("date", models.DateTimeField(default=django.utils.timezone.now)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_sample", models.BooleanField(default=False)),
                ("is_imported", models.BooleanField(default=False)),
                ("is_summary", models.BooleanField(default=False)),
                ("scrape_note", models.TextField(blank=True)),
                ("site", models.CharField(blank=True, max_length=300)),
                ("fetch_at", models.DateTimeField(blank=True, null=True)),
                ("fetch_tries", models.PositiveSmallIntegerField(default=0)),
                ("scraped_at", models.DateTimeField(blank=True, null=True)),
                (
                    "category",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("Regional Politics", "Regional Politics"),
                            ("International Relations", "International Relations"),
                            ("War and Conflicts", "War and Conflicts"),
                            ("Law and Order", "Law and Order"),
                            ("US", "US"),
                            ("World", "World"),
                            ("Science", "Science"),
                            ("Technology", "Technology"),
                            ("Business", "Business"),
                            ("Sports", "Sports"),
                            ("Entertainment", "Entertainment"),
                            ("Miscellaneous", "Miscellaneous"),
                        ],
                        max_length=40,
                    ),
                ),
                ("english", models.BooleanField(default=True)),
                ("truncated", models.BooleanField(default=False)),
                ("model_version", models.CharField(blank=True, max_length=100)),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Stored"), (10, "Scraped"), (20, "Labelled"), (30, "Linked")], default=0
                    ),
                ),
                ("due_at", models.DateTimeField(blank=True, null=True)),
                ("claim", models.CharField(blank=True, max_length=120)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Entity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("slug", models.SlugField(allow_unicode=True, max_length=120, unique=True)),
                ("type", models.CharField(max_length=20)),
            ],
            options={
                "verbose_name_plural": "entities",
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("work", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="IndexChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("article", models.BigIntegerField(db_index=True, null=True)),
                ("token", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("description", models.CharField(max_length=200)),
                ("total", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="NewsApiDay",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("requests", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Publisher",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("slug", models.SlugField(allow_unicode=True, max_length=120, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Reader",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reader",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("time_zone", models.CharField(blank=True, max_length=64)),
                ("outside_percent", models.PositiveSmallIntegerField(default=20)),
                (
                    "feed_key",
                    models.CharField(default=aggregator.models.readers.new_secret, max_length=64, unique=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RobotsFile",
            fields=[
                ("origin", models.CharField(max_length=320, primary_key=True, serialize=False)),
                ("rules", models.TextField(null=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("next_request_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("claim", models.CharField(blank=True, max_length=120)),
                ("claimed_until", models.DateTimeField(db_index=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("feed", "Feed"), ("newsapi", "News API")], default="feed", max_length=10
                    ),
                ),
                ("url", models.CharField(max_length=2000, unique=True)),
                ("credentials", models.TextField(blank=True, editable=False)),
                ("title", models.TextField(blank=True)),
                ("site_url", models.TextField(blank=True)),
                ("folder", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("next_poll_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("site", models.CharField(blank=True, editable=False, max_length=300)),
                ("ttl", models.DurationField(default=datetime.timedelta)),
                ("interval", models.DurationField(default=datetime.timedelta(seconds=1800))),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("last_polled_at", models.DateTimeField(blank=True, null=True)),
                ("last_success_at", models.DateTimeField(blank=True, null=True)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                ("url_key", models.CharField(max_length=32, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Body",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="body",
                        serialize=False,
                        to="aggregator.article",
                    ),
                ),
                ("text", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Labelling",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="labelling",
                        serialize=False,
                        to="aggregator.article",
                    ),
                ),
                ("category", models.CharField(blank=True, max_length=40)),
                ("category_scores", models.JSONField(default=dict)),
                ("clickbait", models.FloatField(null=True)),
                ("vector", models.BinaryField()),
                ("tags", models.JSONField(default=list)),
                ("entities", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="CategoryCorrection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made_at", models.DateTimeField(auto_now=True)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("Regional Politics", "Regional Politics"),
                            ("International Relations", "International Relations"),
                            ("War and Conflicts", "War and Conflicts"),
                            ("Law and Order", "Law and Order"),
                            ("US", "US"),
                            ("World", "World"),
                            ("Science", "Science"),
                            ("Technology", "Technology"),
                            ("Business", "Business"),
                            ("Sports", "Sports"),
                            ("Entertainment", "Entertainment"),
                            ("Miscellaneous", "Miscellaneous"),
                        ],
                        max_length=40,
                    ),
                ),
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="category_correction",
                        to="aggregator.article",
                    ),
                ),
                (
                    "editor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[("reader", "Reader"), ("editor", "Editor"), ("administrator", "Administrator")],
                        default="reader",
                        max_length=20,
                    ),
                ),
                (
                    "note",
                    models.CharField(
                        blank=True, help_text="Whom it is for. Only administrators see this.", max_length=200
                    ),
                ),
                ("expires_at", models.DateTimeField(editable=False)),
                (
                    "invited_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="article",
            name="job",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="articles",
                to="aggregator.job",
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="publisher",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="aggregator.publisher",
            ),
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("guid_key", models.CharField(blank=True, max_length=32)),
                ("link_key", models.CharField(blank=True, max_length=32)),
                ("title_key", models.CharField(blank=True, max_length=32)),
                ("text_key", models.CharField(blank=True, max_length=32)),
                ("date_key", models.CharField(blank=True, max_length=32)),
                ("revision_key", models.CharField(blank=True, max_length=32)),
                (
                    "article",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="listings",
                        to="aggregator.article",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="aggregator.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FormerAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=2000, unique=True)),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_addresses",
                        to="aggregator.source",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Story",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_published", models.DateTimeField(blank=True, null=True)),
                ("last_published", models.DateTimeField(blank=True, null=True)),
                ("size", models.PositiveIntegerField(default=0)),
                ("viewpoints", models.PositiveIntegerField(default=0)),
                ("edited", models.BooleanField(default=False)),
                (
                    "lead",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="aggregator.article",
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merged",
                        to="aggregator.story",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stories",
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("slug", models.SlugField(allow_unicode=True, max_length=120, unique=True)),
                ("banned", models.BooleanField(default=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="merged",
                        to="aggregator.tag",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ArticleTag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateTimeField()),
                ("rank", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("extractors", models.JSONField(default=list)),
                ("forms", models.JSONField(default=list)),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tag_rows",
                        to="aggregator.article",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="aggregator.tag",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TagCorrection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made_at", models.DateTimeField(auto_now=True)),
                ("added", models.BooleanField()),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tag_corrections",
                        to="aggregator.article",
                    ),
                ),
                (
                    "editor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="corrections", to="aggregator.tag"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32, unique=True)),
                ("version", models.CharField(max_length=100)),
                ("scores", models.JSONField(blank=True, default=dict)),
                ("active", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("active", True)), fields=("active",), name="one_active_model"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="TrainedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.CharField(max_length=300)),
                ("content", models.BinaryField()),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="aggregator.trainedmodel"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="placement",
                        serialize=False,
                        to="aggregator.article",
                    ),
                ),
                (
                    "state",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Arrived"), (1, "Unlinked"), (2, "Outdated"), (3, "Linked")], default=0
                    ),
                ),
                ("date", models.DateTimeField()),
                ("change", models.BigIntegerField()),
                ("digest", models.BigIntegerField(null=True)),
                ("reports", models.BooleanField(default=False)),
                ("recent_floor", models.IntegerField(default=0)),
                ("older_floor", models.IntegerField(default=0)),
                ("neighbours", models.BinaryField(default=b"")),
                (
                    "copy_of",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="copies",
                        to="aggregator.article",
                    ),
                ),
                (
                    "story",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="placements",
                        to="aggregator.story",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ArticleEntity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("date", models.DateTimeField()),
                ("rank", models.PositiveSmallIntegerField()),
                ("salience", models.FloatField()),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entity_rows",
                        to="aggregator.article",
                    ),
                ),
                (
                    "entity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="aggregator.entity",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["entity", "-date", "-article"], name="entity_newest")],
                "constraints": [models.UniqueConstraint(fields=("article", "entity"), name="one_row_per_entity")],
            },
        ),
        migrations.CreateModel(
            name="Interest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("category", "Category"), ("topic", "Topic"), ("publisher", "Publisher")],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("name", models.CharField(max_length=200)),
                (
                    "stance",
                    models.CharField(blank=True, choices=[("follow", "Follow"), ("mute", "Mute")], max_length=10),
                ),
                ("learned", models.IntegerField(default=0)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="interests",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "kind", "key"), name="one_interest_per_subject")
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("rank", models.PositiveSmallIntegerField()),
                ("score", models.FloatField()),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="background_links",
                        to="aggregator.article",
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="later_links", to="aggregator.article"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("article", "rank"), name="one_link_per_rank")],
            },
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("read_at", models.DateTimeField(null=True)),
                ("saved_at", models.DateTimeField(null=True)),
                ("vote", models.SmallIntegerField(default=0)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="aggregator.article"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["user", "-saved_at"], name="mark_saved"),
                    models.Index(fields=["user", "-read_at"], name="mark_read"),
                ],
                "constraints": [models.UniqueConstraint(fields=("user", "article"), name="one_mark_per_article")],
            },
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["-date", "-id"], name="article_newest"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["category", "-date", "-id"], name="article_by_category"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["publisher", "-date", "-id"], name="article_by_publisher"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["model_version", "-date", "-id"], name="article_by_version"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["stage", "-date", "-id"], name="article_by_stage"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["url_key"], name="article_by_url"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["stage", "job", "due_at"], name="article_waiting"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("fetch_at__isnull", False)), fields=["site", "fetch_at"], name="article_to_fetch"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("job__isnull", False)), fields=["job", "due_at"], name="article_in_job"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("claim", ""), _negated=True), fields=["claim"], name="article_claimed"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("error", ""), _negated=True), fields=["stage"], name="article_failed"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("scrape_note", ""), _negated=True), fields=["id"], name="article_not_scraped"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(condition=models.Q(("is_sample", True)), fields=["id"], name="article_samples"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["source", "guid_key"], name="listing_by_guid"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["source", "link_key"], name="listing_by_link"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["source", "article"], name="listing_by_source"),
        ),
        migrations.AddIndex(
            model_name="story",
            index=models.Index(fields=["-last_published", "-id"], name="story_newest"),
        ),
        migrations.AddIndex(
            model_name="articletag",
            index=models.Index(fields=["tag", "-date", "-article"], name="tag_newest"),
        ),
        migrations.AddConstraint(
            model_name="articletag",
            constraint=models.UniqueConstraint(fields=("article", "tag"), name="one_row_per_tag"),
        ),
        migrations.AddConstraint(
            model_name="tagcorrection",
            constraint=models.UniqueConstraint(fields=("article", "tag"), name="one_correction_per_tag"),
        ),
        migrations.AddIndex(
            model_name="placement",
            index=models.Index(fields=["state", "date", "article"], name="placement_by_state"),
        ),
        migrations.AddIndex(
            model_name="placement",
            index=models.Index(
                condition=models.Q(("state__lt", 3)), fields=["date", "article"], name="placement_waiting"
            ),
        ),
    ]
