"""The Django project: sources, the pipeline and its tasks, pages, API, admin and commands."""
