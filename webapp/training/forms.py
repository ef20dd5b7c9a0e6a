from functools import cached_property
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from pipelines.core.errors import InputError
from pipelines.core.job import Trainer, TrainingSettings
from webapp.runs.forms import setting_field
from webapp.runs.models import TrainedModel

LARGEST_MODEL_BYTES = 2 * 10**9
_MAIN = ("name", "goes_on", "minutes")


class TrainingForm(forms.Form):
    name = forms.CharField(
        max_length=200, help_text="To train under a name again makes its next version."
    )
    captures = forms.TypedMultipleChoiceField(
        coerce=int, error_messages={"required": "Choose at least one."}
    )

    def __init__(
        self,
        trainer: Trainer,
        labelled: list[tuple[int, str, int]],
        data: Any,
        initial: dict,
        earlier: TrainedModel | None,
    ) -> None:
        super().__init__(data, initial=initial | {"captures": [pk for pk, _, _ in labelled]})
        self._trainer = trainer
        captures: Any = self.fields["captures"]
        captures.choices = [(pk, name) for pk, name, _ in labelled]
        if earlier:
            self.fields["goes_on"] = forms.BooleanField(
                label=f"Go on from what {earlier} has learnt",
                help_text="Quicker than starting afresh. The network keeps its size.",
                initial=True,
                required=False,
            )
        for name, schema in trainer.settings.model_json_schema()["properties"].items():
            if field := setting_field(schema):
                self.fields[name] = field

    @cached_property
    def chosen(self) -> set[str]:
        return {str(pk) for pk in self["captures"].value() or []}

    @property
    def main_fields(self) -> list[tuple[forms.BoundField, Any]]:
        return [(field, field.errors) for field in self if field.name in _MAIN]

    @property
    def more_fields(self) -> list[tuple[forms.BoundField, Any]]:
        return [(field, field.errors) for field in self if field.name not in (*_MAIN, "captures")]

    def clean(self) -> None:
        names = self._trainer.settings.model_fields
        given = {k: v for k, v in self.cleaned_data.items() if k in names and v not in ("", None)}
        try:
            self.settings: TrainingSettings = self._trainer.parse_settings(given)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Model file", help_text="A .safetensors file that Facetry trained, here or elsewhere."
    )
    name = forms.CharField(
        max_length=200, required=False, help_text="By default, the name on the model's card."
    )

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        if file.size > LARGEST_MODEL_BYTES:
            raise forms.ValidationError(f"The limit is {LARGEST_MODEL_BYTES / 1e9:g} GB.")
        return file
