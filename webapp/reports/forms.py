import math
from collections.abc import Mapping
from typing import Any

from django import forms

from pipelines.capture.wording import counted, plural
from pipelines.core.job import Job
from pipelines.reporting.cells import moment
from pipelines.reporting.scheme import Scheme
from webapp.datasets.models import Dataset, Tag
from webapp.projects.models import Project
from webapp.reports import results, truths
from webapp.reports.choosing import Ask
from webapp.runs.models import Run


class Boxes(forms.CheckboxSelectMultiple):
    template_name = "reports/boxes.html"


class ReportForm(forms.Form):
    """Compares runs on one dataset (`capture`), or else methods across the project."""

    compared = forms.MultipleChoiceField(
        widget=Boxes,
        help_text="Tick more than one to compare them.",
        error_messages={"required": "Tick at least one."},
    )
    tag = forms.ChoiceField(required=False)
    title = forms.RegexField(r"^[^\x00-\x1f]*$", max_length=200, required=False, strip=True)
    colours = forms.ChoiceField(
        label="Colours of mistakes",
        choices=[
            ("default", "Safe for colour-blind readers"),
            ("published", "Red for missed and green for excess, as published"),
        ],
    )

    def __init__(self, data: Any, project: Project, job: Job, capture: Dataset | None, **more: Any):
        super().__init__(data, **more)
        self.job, self.capture = job, capture
        runs = results.scorable(project).filter(job=job.name)
        tags = Tag.objects.filter(dataset__project=project, dataset__kind=job.dataset_kind)
        noun = Scheme.of(job).noun
        fields: Any = self.fields
        compared = fields["compared"]
        if capture:
            runs = runs.filter(dataset=capture).select_related("task")
            compared.label = "Results"
            scorable, asked = truths.stamps(runs) or runs, self.initial.get("compared", ())
            shown = (run for run in runs if run in scorable or run.pk in asked)
            compared.choices = [(run.pk, _describe(run)) for run in shown]
            compared.initial = [run.pk for run in results.current(runs)]
        else:
            newest = "accepted or latest" if job.input_kind == "capture" else "latest"
            compared.label, compared.initial = "Methods", [results.CURRENT]
            compared.choices = [
                (results.CURRENT, f"{results.CURRENT} · each {noun}'s {newest}"),
                *(
                    (method, f"{method} · {counted(len(own), noun)}")
                    for method, own in results.by_method(runs).items()
                ),
            ]
        names = tags.values_list("name", flat=True).distinct()
        fields["tag"].choices = [("", "All"), *((name, f"Tagged {name}") for name in names)]
        fields["tag"].label = plural(Dataset.Kind(job.dataset_kind).label).capitalize()
        if capture or not names:
            del fields["tag"]
        if not truths.is_labelled(job):
            del fields["colours"]
        fields["title"].widget.attrs["placeholder"] = (capture or project).name

    def ask(self) -> Ask:
        values = self.cleaned_data | {"title": self.cleaned_data["title"] or None}
        values["runs" if self.capture else "methods"] = values.pop("compared")
        return Ask(job=self.job.name, **values)


def _describe(run: Run) -> str:
    photo = [run.result["photo"]] if run.spec.input_kind == "photo" else []
    return " · ".join([*photo, str(run), results.method_of(run), moment(run.task.created)])


class ThresholdsForm(forms.Form):
    """Shares are entered in per cent, as reports show them."""

    def __init__(self, data: Any, job: Job, thresholds: Mapping[str, float]) -> None:
        super().__init__(data)
        goals = Scheme.of(job).goals
        self.factors = {one.key: 100 if one.notation.is_percent else 1 for one in goals}
        self.initial = {key: f"{one * self.factors[key]:g}" for key, one in thresholds.items()}
        for measure in goals:
            unit = "%" if measure.notation.is_percent else measure.notation.suffix.strip()
            highest = measure.highest_threshold * self.factors[measure.key]
            self.fields[measure.key] = forms.FloatField(
                label=f"{measure.title}, {measure.aim}" + (f" ({unit})" if unit else ""),
                help_text=measure.meaning,
                min_value=0,
                max_value=highest if math.isfinite(highest) else None,
                required=False,
                widget=forms.NumberInput({"placeholder": "None"}),
            )

    def thresholds(self) -> dict[str, float]:
        given = {key: value for key, value in self.cleaned_data.items() if value is not None}
        return {key: round(value / self.factors[key], 12) for key, value in given.items()}
