from django import forms

from pipelines.exchange.offered import FORMATS
from webapp.exchange.models import Stage


class ExportForm(forms.Form):
    capture = forms.IntegerField(required=False, widget=forms.HiddenInput)
    labels = forms.ChoiceField(choices=Stage.choices)
    format = forms.ChoiceField(choices=[(name, each.title) for name, each in FORMATS.items()])
    with_photos = forms.BooleanField(required=False)


class AgainForm(forms.Form):
    """Each button on an import's page changes one of its options."""

    frame = forms.ChoiceField(choices=[("stored",) * 2, ("upright",) * 2], required=False)
    replace = forms.BooleanField(required=False)
    keep_blank = forms.BooleanField(required=False)
