from django import template

from pipelines.exchange.offered import FORMATS

register = template.Library()


@register.simple_tag
def label_formats() -> dict:
    return FORMATS
