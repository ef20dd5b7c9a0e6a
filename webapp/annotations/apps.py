from django.apps import AppConfig


class AnnotationsConfig(AppConfig):
    name = "webapp.annotations"

    def ready(self) -> None:
        from webapp.annotations.access import check_run
        from webapp.annotations.proposals import follow
        from webapp.projects.access import record_opened
        from webapp.runs.models import Run
        from webapp.runs.running import succeeded

        record_opened.connect(check_run, sender=Run)
        succeeded.connect(follow)
