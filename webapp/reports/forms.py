from typing import Any

from django import forms

from pipelines.capture.wording import counted
from pipelines.core.job import Job
from pipelines.reporting.cells import moment
from pipelines.reporting.scheme import Scheme
from webapp.datasets.models import Dataset, Tag
from webapp.projects.models import Project
from webapp.reports import results
from webapp.reports.choosing import Ask


class Boxes(forms.CheckboxSelectMultiple):
    template_name = "reports/boxes.html"


class ReportForm(forms.Form):
    """Compares runs on one `capture`, or else methods across the project."""

    compared = forms.MultipleChoiceField(
        widget=Boxes,
        help_text="Tick more than one to compare them.",
        error_messages={"required": "Tick at least one."},
    )
    tag = forms.ChoiceField(label="Captures", required=False)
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
        tags = Tag.objects.filter(dataset__project=project).values_list("name", flat=True)
        fields: Any = self.fields
        compared = fields["compared"]
        if capture:
            runs = runs.filter(dataset=capture).select_related("task")
            compared.label = "Results"
            compared.choices = [
                (run.pk, f"{run} · {results.method_of(run)} · {moment(run.task.created)}")
                for run in runs
            ]
            compared.initial = [run.pk for run in results.current(runs)]
        else:
            compared.label, compared.initial = "Methods", [results.CURRENT]
            compared.choices = [
                (results.CURRENT, f"{results.CURRENT} · each capture's accepted or latest"),
                *(
                    (method, f"{method} · {counted(len(own), 'capture')}")
                    for method, own in results.by_method(runs).items()
                ),
            ]
        fields["tag"].choices = [("", "All"), *((tag, f"Tagged {tag}") for tag in tags.distinct())]
        if capture or not tags:
            del fields["tag"]
        fields["title"].widget.attrs["placeholder"] = (capture or project).name

    def ask(self) -> Ask:
        values = self.cleaned_data | {"title": self.cleaned_data["title"] or None}
        values["runs" if self.capture else "methods"] = values.pop("compared")
        return Ask(job=self.job.name, **values)


class ThresholdsForm(forms.Form):
    def __init__(self, data: Any, job: Job, **more: Any) -> None:
        super().__init__(data, **more)
        for measure in Scheme.of(job).goals:
            self.fields[measure.key] = forms.FloatField(
                label=measure.title,
                help_text=measure.meaning,
                min_value=0,
                max_value=1,
                required=False,
                widget=forms.NumberInput({"placeholder": "None"}),
            )

    def thresholds(self) -> dict[str, float]:
        return {key: least for key, least in self.cleaned_data.items() if least is not None}
