"""Sizes and their charts in templates."""

from django import template
from django.forms import Form
from django.utils.safestring import SafeString, mark_safe

from pipelines.fragments import charts
from pipelines.fragments.records import GRADE_COLOURS, Sizes, size_text
from pipelines.fragments.trend import Trend
from pipelines.reporting.notations import SHARE

register = template.Library()
register.filter("size", size_text)


@register.filter
def passing(share: float) -> str:
    return SHARE.text(share)


@register.inclusion_tag("parts/form.html")
def some_fields(form: Form, names: str) -> dict[str, list]:
    """Those of the named fields that the form has."""
    fields = (form[name] for name in names.split() if name in form.fields)
    return {"fields": [(field, field.errors) for field in fields]}


@register.filter
def grade_rows(sizes: Sizes) -> list[tuple[str, str, int]]:
    """Each grade's colour, name and count."""
    return list(zip(GRADE_COLOURS, sizes.grade_names, sizes.grades, strict=True))


# An XML writer makes the charts, so all their text is escaped.
@register.simple_tag
def passing_chart(sizes: Sizes) -> SafeString:
    return mark_safe(charts.passing_chart(sizes))


@register.simple_tag
def trend_chart(trend: Trend) -> SafeString:
    return mark_safe(charts.trend_chart(trend))
