"""The tables."""


def test_every_change_to_a_model_has_its_migration(backstory):
    assert backstory("makemigrations", "--check", "--dry-run").stdout == "No changes detected\n"
