from typing import Any

from django import forms

from webapp.audits.api import LONGEST_STATEMENT
from webapp.audits.drawing import AUDITED_JOBS, LARGEST_SAMPLE, Plan
from webapp.datasets.models import Dataset, Tag
from webapp.projects.models import Project


class PlanForm(forms.Form):
    title = forms.CharField(max_length=200, required=False)
    job = forms.ChoiceField(
        label="Results of", choices=[(name, job.title) for name, job in AUDITED_JOBS.items()]
    )
    tag = forms.ChoiceField(label="Captures", required=False)
    since = forms.DateField(
        label="Uploaded since", required=False, widget=forms.DateInput({"type": "date"})
    )
    unsigned_only = forms.BooleanField(label="Leave out what is signed off", required=False)
    required_percent = forms.FloatField(
        label="Required acceptance rate (%)", min_value=1, max_value=100, initial=90
    )
    size = forms.IntegerField(
        label="Sample size",
        min_value=1,
        max_value=LARGEST_SAMPLE,
        required=False,
        help_text=Plan.model_fields["size"].description or "",
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        own = Tag.objects.filter(dataset__project=project, dataset__kind=Dataset.Kind.CAPTURE)
        tags = own.values_list("name", flat=True)
        tagged = [(name, f"Tagged “{name}”") for name in tags.distinct()]
        self.fields["tag"].choices = [("", "All"), *tagged]  # type: ignore[attr-defined]

    def plan(self) -> Plan:
        fields = dict(self.cleaned_data)
        return Plan(required_rate=round(fields.pop("required_percent") / 100, 8), **fields)


class ClosingForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("sign", "abandon", "report")])
    statement = forms.CharField(max_length=LONGEST_STATEMENT, required=False)
    accepted = forms.IntegerField(required=False)
