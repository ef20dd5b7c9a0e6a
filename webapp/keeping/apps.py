from typing import Any

from django.apps import AppConfig

from webapp.tasks.signals import tidying_due


def tidy(**_: Any) -> None:
    from django.contrib.sessions.backends.db import SessionStore

    from webapp.keeping import erasing, freeing, moving
    from webapp.projects.models import Project

    SessionStore.clear_expired()
    moving.forget_old_exports()
    erasing.retry_failed()
    for project_id in Project.objects.values_list("pk", flat=True):
        freeing.free(project_id)


class KeepingConfig(AppConfig):
    name = "webapp.keeping"

    def ready(self) -> None:
        tidying_due.connect(tidy)
