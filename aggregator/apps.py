"""The one Django application."""

from importlib import import_module

from django.apps import AppConfig

SIGNAL_RECEIVERS = ["aggregator.linking.changes", "aggregator.sources.tombstones"]


class AggregatorConfig(AppConfig):
    name = "aggregator"
    verbose_name = "Backstory"

    def ready(self) -> None:
        for module in SIGNAL_RECEIVERS:
            import_module(module)
