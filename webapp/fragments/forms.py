import re
from typing import Any

from django import forms

from pipelines.capture.wording import counted
from pipelines.core.errors import InputError
from pipelines.fragments.methods import METHOD_LABELS
from pipelines.fragments.spec import FRAGMENTS, Sizing
from webapp.fragments.models import MOST_KEEP_DAYS, Camera
from webapp.projects.models import Project
from webapp.runs.forms import setting_field

_SCHEMAS = FRAGMENTS.settings.model_json_schema()["properties"]
# Each kind of scale, by the setting that marks it.
_SCALES = {
    "": "None: sizes in pixels",
    "mm_per_px": "Millimetres per pixel",
    "line": "A line of known length",
    "corners": "Four points, for a tilted camera",
}


class NumbersField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return " ".join(f"{n:g}" for n in value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[float] | None:
        # A comma within a word may be a decimal one, so it is refused rather than guessed at.
        words = filter(None, re.split(r"[,;]?\s+|;", super().clean(value)))
        try:
            return [float(word) for word in words] or None
        except ValueError as error:
            raise forms.ValidationError("Give numbers with spaces between, as 37.5 75.") from error


class FinderField(forms.ChoiceField):
    """One choice among the project's models and the methods that need none. Gives settings."""

    def __init__(self, project: Project, own_model: int | None = None) -> None:
        listed = project.models.filter(job=FRAGMENTS.name).defer("card")
        self.models = {str(m.pk): m for m in listed if not m.retired or m.pk == own_model}
        newest = next((model for model in self.models.values() if not model.retired), None)
        trained = {trainer.method for trainer in FRAGMENTS.trainers}
        methods = {name: label for name, label in METHOD_LABELS.items() if name not in trained}
        default = f"The newest model (now {newest})" if newest else "SAM, until there is a model"
        choices = {"auto": ""} | self.models | methods | {"auto": default}
        super().__init__(label="Find the lumps with", choices=list(choices.items()), required=False)

    def clean(self, value: Any) -> dict[str, Any]:
        chosen = super().clean(value)
        if chosen in self.models:
            return {"model": self.models[chosen]}
        return {} if chosen in ("", "auto") else {"method": chosen}


def _field(name: str) -> forms.Field:
    schema = _SCHEMAS[name]
    common = {"label": schema["title"], "help_text": schema["description"], "required": False}
    return setting_field(schema) or NumbersField(**common)


def _given(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if values.get(name) not in (None, "")}


class StartForm(forms.Form):
    """Without a camera, the settings that need no drawing can be given here."""

    PLAIN = ("mm_per_px", "oversize", "series", "weighting")

    def __init__(self, project: Project, corrected: int, data: Any, initial: dict) -> None:
        super().__init__(data, initial=initial)
        self.fields["camera"] = forms.ModelChoiceField(
            project.cameras.filter(in_bin=False),
            required=False,
            empty_label="None",
            help_text="A camera holds a scale, a region of interest and limits.",
        )
        self.fields |= {name: _field(name) for name in self.PLAIN}
        self.fields["finder"] = FinderField(project)
        if corrected:
            label = f"Use the corrected outlines of {counted(corrected, 'photo')}"
            self.fields["use_corrections"] = forms.BooleanField(label=label, required=False)

    def values(self) -> dict[str, Any]:
        plain = {} if self.cleaned_data["camera"] else _given(self.cleaned_data, *self.PLAIN)
        return plain | self.cleaned_data["finder"]


class SamplingForm(forms.Form):
    rate = _field("rate")
    rate.required = True


class PhotoForm(forms.Form):
    """The photo on which a camera is set up: a file, a photo set's item, or a frame."""

    photo = forms.FileField(
        required=False,
        help_text="On it you draw the scale and the region. By default, the first posted frame.",
    )
    item = forms.IntegerField(required=False, widget=forms.HiddenInput)
    frame = forms.IntegerField(required=False, widget=forms.HiddenInput)


class NameForm(forms.Form):
    name = forms.RegexField(r"^[^\x00-\x1f]*$", max_length=200, strip=True)


class CameraForm(NameForm):
    """The page's drawing writes into the fields that hold points."""

    scale = forms.ChoiceField(choices=list(_SCALES.items()), required=False)
    keep_days = forms.IntegerField(
        label="Days to keep posted frames",
        min_value=1,
        max_value=MOST_KEEP_DAYS,
        help_text="A frame with no oversize lump loses its pictures after one day.",
    )

    def __init__(self, camera: Camera, settings: dict[str, Any], data: Any = None) -> None:
        own = {
            "name": camera.name,
            "scale": next((name for name in _SCALES if name in settings), ""),
            "finder": camera.model_id or camera.method,
            "keep_days": camera.keep_days,
        }
        super().__init__(data, initial=settings | own)
        self.fields |= {name: _field(name) for name in Sizing.model_fields}
        self.fields["finder"] = FinderField(camera.project, camera.model_id)
        self.fields["photo_size"].widget = forms.HiddenInput()
        for name in ("line", "corners", "region"):
            self.fields[name].help_text = ""
            self.fields[name].widget.attrs["placeholder"] = "Click on the photo, or type x y x y"

    def clean(self) -> dict[str, Any]:
        values, scale = self.cleaned_data, self.cleaned_data.get("scale")
        if self.errors:
            return values
        if scale and not (values[scale] and values.get(f"{scale}_mm", True)):
            raise forms.ValidationError("The scale is not finished. Mark it, and give its size.")
        unused = {name + end for name in _SCALES if name != scale for end in ("", "_mm")}
        given = _given(values, *Sizing.model_fields.keys() - unused)
        if not (scale or values["region"]):
            given.pop("photo_size", None)
        try:
            settings = Sizing.parse(given).model_dump(mode="json", exclude_defaults=True)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return values | {"settings": settings}
