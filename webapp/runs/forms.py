"""A job's settings as a form, derived from its declaration."""

from typing import Any

from django import forms

from pipelines.capture.choice import CaptureChoice
from pipelines.core.job import Job
from webapp.datasets.models import DatasetVersion
from webapp.runs.models import TrainedModel


class SettingsForm(forms.Form):
    """Switches and choices. Spots are picked in the viewer, and files chosen on the capture."""

    def __init__(self, job: Job, version: DatasetVersion, data: Any = None) -> None:
        super().__init__(data, auto_id=f"{job.name}_%s")
        for name, schema in job.settings.model_json_schema()["properties"].items():
            is_elsewhere = name in CaptureChoice.model_fields or schema.get("follows_model")
            field = setting_field(schema) or _file_field(name, schema, job, version)
            is_idle = schema.get("needs_model") and "model" not in self.fields
            if field and not (is_elsewhere or is_idle):
                self.fields[name] = field

    def clean(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}


def setting_field(schema: dict[str, Any]) -> forms.Field | None:
    """For a switch, a choice or a number."""
    kind, common = schema.get("anyOf", [schema])[0], _common(schema)
    if kind.get("type") == "boolean":
        return forms.BooleanField(**common)
    if "enum" in kind:
        values = [""] * ("anyOf" in schema) + kind["enum"]
        choices = [(value, schema.get("labels", {}).get(value, value)) for value in values]
        return forms.ChoiceField(choices=choices, **common)
    if number := {"integer": forms.IntegerField, "number": forms.FloatField}.get(kind.get("type")):
        least = kind.get("minimum", kind.get("exclusiveMinimum"))
        return number(min_value=least, max_value=kind.get("maximum"), **common)
    return None


def _file_field(
    name: str, schema: dict[str, Any], job: Job, version: DatasetVersion
) -> forms.Field | None:
    if name == "masks" and (count := version.findings.get("masks")):
        offer = (version.findings["mask_folder"], f"Use the {count} that came with the photos")
        return forms.ChoiceField(choices=[("", "Do not use any"), offer], **_common(schema))
    if name == "model":
        models = TrainedModel.objects.filter(
            project=version.project_id, job=job.name, retired=False
        )
        field = forms.ModelChoiceField(models.defer("card"), empty_label="None", **_common(schema))
        return field if models.exists() else None
    return None


def _common(schema: dict[str, Any]) -> dict[str, Any]:
    return {
        "label": schema["title"],
        "help_text": schema.get("description", ""),
        "initial": schema.get("default"),
        "required": False,
    }
