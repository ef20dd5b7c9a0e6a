from django.apps import AppConfig


class ShapesConfig(AppConfig):
    name = "webapp.shapes"

    def ready(self) -> None:
        from webapp.runs.running import preparing
        from webapp.shapes.runs import prepare

        preparing.connect(prepare)
