from typing import Any

from django import forms

from pipelines.parts.spec import PARTS
from webapp.datasets.models import DatasetVersion
from webapp.runs.forms import SettingsForm


class StartForm(SettingsForm):
    """The job's model and method. The page lists the labelled items itself."""

    def __init__(self, version: DatasetVersion, data: Any = None) -> None:
        super().__init__(PARTS, version, data)
        self.fields.pop("masks", None)
        if isinstance(model := self.fields.get("model"), forms.ModelChoiceField):
            model.empty_label = "None: use the labels above"
