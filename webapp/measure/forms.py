from typing import Any

from django import forms

from pipelines.measure.spec import MEASURE
from webapp.datasets.models import DatasetVersion
from webapp.runs.forms import SettingsForm

_MOST_DEPTH_BYTES = 256 << 20
_OFFERED = ("method", "depth_model", "depth", "depth_kind", "k", "window", "z_limit")


class StartForm(SettingsForm):
    """The method, and what the published one needs."""

    def __init__(self, version: DatasetVersion, data: Any = None, files: Any = None) -> None:
        super().__init__(MEASURE, version, data)
        self.files = files or self.files
        described = MEASURE.settings.model_fields["depth"]
        self.fields["depth"] = forms.FileField(
            required=False, label=described.title, help_text=described.description or ""
        )
        self.fields = {name: self.fields[name] for name in _OFFERED}
        self.fields["k"].widget.attrs["list"] = "earlier-factors"

    def clean_depth(self) -> bytes | None:
        if not (file := self.cleaned_data["depth"]):
            return None
        if file.size > _MOST_DEPTH_BYTES:
            raise forms.ValidationError(f"The limit is {_MOST_DEPTH_BYTES >> 20} MB.")
        return file.read()

    def clean(self) -> dict[str, Any]:
        """The published method's fields are hidden under the default, and so must not count."""
        values = super().clean()
        return values if values.get("method") == "depth-reference" else {}
