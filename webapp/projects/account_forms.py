"""The forms that make an account, sign in to it and change it."""

from typing import Any, TypeVar

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm

from webapp.projects import throttle
from webapp.projects.models import Token, User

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


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match an active account."
    }

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        with throttle.guessing(
            throttle.sign_in_limits(self.request, self.cleaned_data["username"])
        ):
            return super().clean()


class ForgottenForm(forms.Form):
    email = forms.EmailField(label="Your mail address")


class _Confirmed(forms.Form):
    """A change that an unattended browser must not be enough for."""

    user: User
    present = forms.CharField(
        label="Your present password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    field_order = ["present"]

    def clean_present(self) -> None:
        with throttle.guessing({f"user {self.user.pk}": throttle.MOST_FROM_ONE}):
            if not self.user.check_password(self.cleaned_data["present"]):
                raise forms.ValidationError("That is not your password.")


class PasswordForm(_Confirmed, SetPasswordForm):
    def __init__(self, user: User, data: dict | None) -> None:
        SetPasswordForm.__init__(self, user, data)
        _plainly_worded(self, "New password")


class MailForm(_Confirmed):
    email = forms.EmailField(
        label="Mail address",
        required=False,
        max_length=254,
        help_text="Used only to send you a link when you have forgotten your password.",
    )
    field_order = ["email"]

    def __init__(self, user: User, data: dict | None) -> None:
        super().__init__(data, initial={"email": user.email}, auto_id="mail_%s")
        self.user = user


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name"]
        labels = {"name": "What it is for"}


def _plainly_worded(form: AnyForm, label: str = "Password") -> AnyForm:
    password, repeat = list(form.fields.values())[-2:]
    password.label, password.help_text = label, "At least 8 characters."
    repeat.label, repeat.help_text = f"{label} again", ""
    return form
