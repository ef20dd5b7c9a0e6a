"""A job's settings as a form, derived from its declaration."""

from typing import Any

from django import forms

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job
from webapp.datasets.models import DatasetVersion


class SettingsForm(forms.Form):
    """Switches and choices. Spots are picked in the viewer, and files chosen on the capture."""

    def __init__(self, job: Job, version: DatasetVersion, data: Any = None) -> None:
        super().__init__(data, auto_id=f"{job.name}_%s")
        for name, schema in job.settings.model_json_schema()["properties"].items():
            if name not in CaptureChoice.model_fields and (field := _field(name, schema, version)):
                self.fields[name] = field

    def clean(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value != ""}


def _field(name: str, schema: dict[str, Any], version: DatasetVersion) -> forms.Field | None:
    kind = schema.get("anyOf", [schema])[0]
    common = {
        "label": schema["title"],
        "help_text": schema.get("description", ""),
        "initial": schema.get("default"),
        "required": False,
    }
    if kind.get("type") == "boolean":
        return forms.BooleanField(**common)
    if "enum" in kind:
        values = [""] * ("anyOf" in schema) + kind["enum"]
        choices = [(value, schema.get("labels", {}).get(value, value)) for value in values]
        return forms.ChoiceField(choices=choices, **common)
    if name == "masks" and (count := version.findings.get("masks")):
        offer = (version.findings["mask_folder"], f"Use the {count} that came with the photos")
        return forms.ChoiceField(choices=[("", "Do not use any"), offer], **common)
    return None
