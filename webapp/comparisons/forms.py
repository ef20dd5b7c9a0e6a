"""Choosing what a run is judged against, and what is shown beside it."""

from django import forms
from django.http import QueryDict

from webapp.runs.models import Run

REFERENCE = "reference"


def title_of(run: Run) -> str:
    method = run.settings.get("method", "auto")
    made_by = "from labels" if run.settings.get("labels") else method
    notes = [made_by, "mended" if run.parent_id else "", run.verdict]
    return f"{run} ({', '.join(filter(None, notes))})"


class ChoiceForm(forms.Form):
    against = forms.TypedChoiceField(label="Against", required=False, coerce=int, empty_value=None)
    beside = forms.ChoiceField(label="Beside it", required=False)

    def __init__(self, query: QueryDict, others: list[Run], *, has_truth: bool) -> None:
        super().__init__(query)
        runs = [(str(run.pk), title_of(run)) for run in others]
        choices = {
            "against": [("", "The ground truth" if has_truth else "Choose a run"), *runs],
            "beside": [("", "Nothing"), (REFERENCE, "What it is judged against"), *runs],
        }
        for name, offered in choices.items():
            self.fields[name].choices = offered  # type: ignore[attr-defined]
