from django.apps import AppConfig

from webapp.datasets.signals import delivered


class ExchangeConfig(AppConfig):
    name = "webapp.exchange"

    def ready(self) -> None:
        from webapp.exchange.imports import bring_truth

        delivered.connect(bring_truth)
