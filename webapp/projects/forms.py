from django import forms

from webapp.projects.models import Invitation, Project, Role


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name"]
        labels = {"name": "Project name"}


class GuidelinesForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["guidelines"]
        labels = {"guidelines": "What annotators should know"}
        help_texts = {"guidelines": "Plain text. It is shown in the editor."}
        widgets = {"guidelines": forms.Textarea({"rows": 14})}


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)
    places = forms.IntegerField(
        label="How many people", initial=1, min_value=1, max_value=Invitation.MOST_PLACES
    )


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.UPLOADER)
