"""Tags and filters that every template has."""

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from pipelines.core.units import METRES, Unit
from webapp.captures.forms import DetailsForm
from webapp.captures.states import CaptureState
from webapp.datasets.models import Dataset

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    """A Tabler icon. The build gathers those that the templates name into one sprite."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def length_units() -> list[Unit]:
    return list(METRES)


@register.filter
def percent(fraction: float) -> str:
    # Rounded down, so that 100% is never shown for less.
    return f"{int(fraction * 100 + 1e-9)}%"


@register.filter
def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


@register.filter
def capture_state(state: str) -> str:
    return CaptureState(state).label


@register.filter
def details_form(dataset: Dataset) -> DetailsForm:
    tags = ", ".join(tag.name for tag in dataset.tags.all())
    return DetailsForm(initial={"name": dataset.name, "tags": tags})
