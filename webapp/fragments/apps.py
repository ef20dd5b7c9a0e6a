from django.apps import AppConfig

from webapp.tasks.signals import tidying_due


class FragmentsConfig(AppConfig):
    name = "webapp.fragments"

    def ready(self) -> None:
        from webapp.fragments.retention import expire

        tidying_due.connect(expire)
