import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from webapp.projects import people, throttle
from webapp.projects.models import Activity, Guess, WelcomeLink

OLD, NEW = "marble and bronze", "granite and copper"
CHOICE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def owner(owner):
    owner.user.set_password(OLD)
    owner.user.email = "Owner@example.org"
    owner.user.save()
    owner.browser.force_login(owner.user)
    return owner


@pytest.fixture
def mail(settings, mailoutbox):
    settings.EMAIL_HOST = "localhost"
    return mailoutbox


def sign_in(password, address="192.0.2.1", browser=None, name="owner"):
    browser = browser or Client()
    given = {"username": name, "password": password}
    return browser.post("/login", given, REMOTE_ADDR=address).status_code


def link_in(text):
    return re.search(r"/welcome/\w+", text)[0]


def test_a_change_needs_the_present_password_and_ends_other_sessions_and_links(owner):
    other, link = Client(), people.welcome_path(owner.user)
    other.force_login(owner.user)
    refusal = owner.browser.post("/account/password", CHOICE | {"present": "a guess"})
    assert "not your password" in refusal.text

    owner.browser.post("/account/password", CHOICE | {"present": OLD})

    assert (sign_in(OLD), sign_in(NEW)) == (200, 302)
    assert [each.get("/account").status_code for each in (owner.browser, other)] == [200, 302]
    assert Client().get(link).status_code == 404


def test_an_open_session_cannot_be_used_to_guess_the_password(owner):
    for _ in range(throttle.MOST_FROM_ONE):
        owner.browser.post("/account/password", CHOICE | {"present": "a guess"})
    assert "too many" in owner.browser.post("/account/password", CHOICE | {"present": OLD}).text


def test_a_mailed_link_sets_the_password_and_lasts_an_hour(owner, mail):
    pages = [
        Client().post("/forgotten", {"email": f"{name}@example.org"}).text
        for name in ("owner", "nobody")
    ]
    [message] = mail
    link = WelcomeLink.objects.get()
    assert all("a link is on its way" in page for page in pages)
    assert message.to == ["Owner@example.org"]
    assert link.expires - link.created <= timedelta(hours=1)
    Client().post(link_in(message.body), CHOICE)
    assert sign_in(NEW) == 302


def test_nobody_is_flooded_with_mail(owner, mail):
    for _ in range(5):
        answer = Client().post("/forgotten", {"email": "owner@example.org"})
    assert (answer.status_code, len(mail)) == (429, 3)


def test_the_mail_address_changes_only_with_the_password(owner, mail):
    for address, password in (("new@example.org", OLD), ("thief@example.org", "a guess")):
        owner.browser.post("/account/mail", {"email": address, "present": password})
    owner.user.refresh_from_db()
    assert owner.user.email == "new@example.org"


def test_without_mail_the_operator_resets_it(owner, operator, mailoutbox):
    assert "sends no mail" in Client().post("/forgotten", {"email": "owner@example.org"}).text
    page = operator.browser.post(f"/accounts/{owner.user.pk}", {"reset": ""})
    Client().post(link_in(page.text), CHOICE)
    assert (sign_in(NEW), mailoutbox) == (302, [])
    assert "operator made a link that sets the password of owner" in map(
        str, Activity.objects.all()
    )


def test_deactivating_ends_every_way_in_and_can_be_undone(owner, operator, project, mail):
    path = f"/accounts/{owner.user.pk}"
    invitation = owner.api("post", f"/projects/{project.pk}/invitations", {"role": "owner"})
    links = [people.welcome_path(owner.user), invitation.json()["link"]]

    operator.api("patch", path, {"is_active": False})

    Client().post("/forgotten", {"email": "owner@example.org"})
    assert (sign_in(OLD), mail) == (200, [])
    assert [Client().get(link).status_code for link in links] == [404, 404]
    operator.browser.post(path, {"is_active": "1"})
    assert owner.api("get", "/account").status_code == 401
    assert owner.browser.get("/account").status_code == 302
    assert sign_in(OLD) == 302


@pytest.mark.parametrize("switch", ["is_active", "is_operator"])
def test_an_operator_cannot_shut_themselves_out(operator, switch):
    assert (
        operator.api("patch", f"/accounts/{operator.user.pk}", {switch: False}).status_code == 422
    )


def test_guessing_is_stopped_at_its_address_and_only_for_a_while(owner):
    assert [sign_in("a guess") for _ in range(7)] == [200] * 5 + [429] * 2
    assert (sign_in(OLD), sign_in(OLD, "192.0.2.2")) == (429, 302)
    assert Activity.objects.filter(text="failed to sign in from 192.0.2.1").count() == 5
    Guess.objects.update(expires=F("expires") - throttle.WINDOW)
    assert sign_in(OLD) == 302


def test_a_crowd_is_stopped_but_cannot_lock_the_user_out(owner, monkeypatch):
    monkeypatch.setattr(throttle, "MOST_FOR_A_NAME", 3)
    usual, new = Client(), Client()
    sign_in(OLD, browser=usual)
    usual.post("/logout")
    assert [sign_in("a guess", f"198.51.100.{n}") for n in range(4)] == [200] * 3 + [429]

    assert (sign_in(OLD, browser=usual), sign_in(OLD, browser=new)) == (302, 429)
    new.post(people.welcome_path(owner.user), CHOICE)
    new.post("/logout")
    assert sign_in(NEW, browser=new) == 302


def test_one_network_cannot_try_a_password_on_many_names(monkeypatch):
    monkeypatch.setattr(throttle, "MOST_FROM_AN_ADDRESS", 3)
    tries = [sign_in(OLD, f"2001:db8::{n}", name=f"user{n}") for n in range(4)]
    assert tries == [200] * 3 + [429]
