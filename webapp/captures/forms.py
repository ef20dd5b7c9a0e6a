import re
from typing import Any

from django import forms

from pipelines.capture.choice import CaptureChoice
from webapp.captures.states import CaptureState
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.datasets.versions import LONGEST_NAME
from webapp.projects.models import Project


class FilterForm(forms.Form):
    kind = forms.ChoiceField(choices=Dataset.Kind.choices, widget=forms.HiddenInput)
    search = forms.CharField(
        required=False, widget=forms.SearchInput({"placeholder": "Search by name"})
    )
    state = forms.ChoiceField(required=False, choices=[("", "Any state"), *CaptureState.choices])
    tag = forms.ChoiceField(required=False)

    def __init__(self, project: Project, data: Any) -> None:
        self.kind_shown = _kind_to_show(project, data.get("kind"))
        super().__init__(data.dict() | {"kind": self.kind_shown})
        tagged = (
            project.datasets.filter(kind=self.kind_shown).exclude(tags=None).order_by("tags__name")
        )
        tags = tagged.values_list("tags__name", "tags__name").distinct()
        self.fields["tag"] = forms.ChoiceField(required=False, choices=[("", "Any tag"), *tags])

    def values(self) -> list[str]:
        self.is_valid()
        return [self.cleaned_data.get(name, "") for name in ("kind", "search", "state", "tag")]


def _kind_to_show(project: Project, wanted: str | None) -> str:
    """A project that has no captures opens on what it does have."""
    if wanted in Dataset.Kind.values:
        return wanted
    kinds = set(project.datasets.values_list("kind", flat=True).distinct())
    return next((kind for kind in Dataset.Kind.values if kind in kinds), Dataset.Kind.CAPTURE)


class DetailsForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)
    tags = forms.CharField(required=False, help_text="Separate tags with commas.")


class ChoiceForm(forms.Form):
    """Offers a choice only where the capture has one to make."""

    transform = forms.CharField(
        required=False,
        label="Geometry transform",
        help_text="Only where the geometry was moved after solving: the 4 by 4 matrix that takes "
        "it back to the cameras' frame, row by row.",
        widget=forms.Textarea({"rows": 4, "placeholder": "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1"}),
    )
    check_poses = forms.BooleanField(
        required=False,
        initial=True,
        label=CaptureChoice.model_fields["check_poses"].title,
        help_text=CaptureChoice.model_fields["check_poses"].description or "",
    )

    def __init__(self, version: DatasetVersion, data: Any = None) -> None:
        numbers = [repr(number) for number in version.choice.get("transform", [])]
        rows = "\r\n".join(" ".join(numbers[row : row + 4]) for row in range(0, len(numbers), 4))
        super().__init__(data, initial=version.choice | {"transform": rows})
        for name, found in (("cameras", "camera_files"), ("geometry", "geometry_files")):
            if len(files := version.findings.get(found, [])) > 1:
                self.fields[name] = forms.ChoiceField(
                    label=CaptureChoice.model_fields[name].title, choices=[(f, f) for f in files]
                )
                self.initial[name] = files[0]
        self.order_fields(["cameras", "geometry"])

    def clean_transform(self) -> list[float] | None:
        words = re.findall(r"[^\s,;\[\]()]+", self.cleaned_data["transform"])
        if words and len(words) != 16:
            raise forms.ValidationError(
                f"A transform has 16 numbers, with points for decimals; this has {len(words)}."
            )
        return [forms.FloatField().clean(word) for word in words] or None
