from typing import Any

from django import forms

from pipelines.core.errors import InputError
from webapp.runs.forms import setting_field
from webapp.shapes.schemas import SearchIn


class SearchForm(forms.Form):
    """The number of matches and the filters by size."""

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name, schema in SearchIn.model_json_schema()["properties"].items():
            if field := setting_field(schema):
                self.fields[name] = field

    def settings(self) -> SearchIn:
        if not self.is_valid():
            name, faults = next(iter(self.errors.items()))
            raise InputError(f"{self[name].label}: {faults[0]}")
        return SearchIn.parse({name: value for name, value in self.cleaned_data.items() if value})
