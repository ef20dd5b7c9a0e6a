from django.apps import AppConfig


class AnnotationsConfig(AppConfig):
    name = "webapp.annotations"

    def ready(self) -> None:
        from webapp.annotations.proposals import follow
        from webapp.runs.running import succeeded

        succeeded.connect(follow)
