import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0020_topics"),
    ]

    operations = [
        migrations.AlterField(
            model_name="placement",
            name="copy_of",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="copies",
                to="aggregator.article",
            ),
        ),
        migrations.AlterField(
            model_name="storyline",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="merged",
                to="aggregator.storyline",
            ),
        ),
        migrations.AlterField(
            model_name="storyline",
            name="parent",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="strands",
                to="aggregator.storyline",
            ),
        ),
        migrations.AddIndex(
            model_name="placement",
            index=models.Index(
                condition=models.Q(("copy_of__isnull", False)), fields=["copy_of"], name="placement_copies"
            ),
        ),
        migrations.AddIndex(
            model_name="storyline",
            index=models.Index(
                condition=models.Q(("parent__isnull", False)), fields=["parent"], name="storyline_strands"
            ),
        ),
        migrations.AddIndex(
            model_name="storyline",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)), fields=["merged_into"], name="storyline_merged"
            ),
        ),
    ]
