from typing import TypeVar

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm

from webapp.projects.models import Invitation, Project, Role, Token, User

AnyForm = TypeVar("AnyForm", bound=forms.BaseForm)


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}


def welcome_form(user: User | None, data: dict | None) -> forms.BaseForm:
    if user:
        return _plainly_worded(SetPasswordForm(user, data))
    return account_form(data, is_operator=True)


def account_form(data: dict | None, is_operator: bool = False) -> forms.ModelForm:
    return _plainly_worded(AccountForm(data, instance=User(is_operator=is_operator)))


def _plainly_worded(form: AnyForm) -> AnyForm:
    password, repeat = list(form.fields.values())[-2:]
    password.label, password.help_text = "Password", "At least 8 characters."
    repeat.label, repeat.help_text = "Password again", ""
    return form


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


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "What it is for"}


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.UPLOADER)
