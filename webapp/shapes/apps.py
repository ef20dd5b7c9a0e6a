from django.apps import AppConfig


class ShapesConfig(AppConfig):
    name = "webapp.shapes"

    def ready(self) -> None:
        from webapp.runs.running import preparing
        from webapp.shapes.indexing import forget_unused
        from webapp.shapes.runs import prepare
        from webapp.tasks.signals import tidying_due

        preparing.connect(prepare)
        tidying_due.connect(forget_unused)
