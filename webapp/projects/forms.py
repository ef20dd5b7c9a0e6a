from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm

from webapp.projects.models import Project, Role, Token, User


class OwnerForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}


def welcome_form(user: User | None, data: dict | None) -> forms.BaseForm:
    form = (
        SetPasswordForm(user, data) if user else OwnerForm(data, instance=User(is_superuser=True))
    )
    password, repeat = list(form.fields.values())[-2:]
    password.label, password.help_text = "Password", "At least 8 characters."
    repeat.label, repeat.help_text = "Password again", ""
    return form


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name"]
        labels = {"name": "Project name"}


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "What it is for"}


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Role.choices, initial=Role.UPLOADER)
