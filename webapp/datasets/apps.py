from typing import Any

from django.apps import AppConfig

from webapp.tasks.signals import tidying_due


def tidy(**_: Any) -> None:
    from webapp.datasets import cache, uploads

    uploads.remove_abandoned()
    cache.tidy_cache()


class DatasetsConfig(AppConfig):
    name = "webapp.datasets"

    def ready(self) -> None:
        tidying_due.connect(tidy)
