"""Gives every form the look of the rest of the site."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class StyledField(forms.BoundField):
    def build_widget_attrs(self, attrs: dict[str, Any], widget: Any = None) -> dict[str, Any]:
        style = {"checkbox": "form-check-input", "select": "form-select"}
        classes = style.get(self.widget_type, "form-control") + " is-invalid" * bool(self.errors)
        return {**super().build_widget_attrs(attrs, widget), "class": classes}


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    bound_field_class = StyledField
