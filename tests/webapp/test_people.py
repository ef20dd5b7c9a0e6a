import re

from django.conf import settings
from django.core.management import call_command
from django.test import Client

from webapp.projects import people
from webapp.projects.models import Token, User

SIGN_UP = {"username": "keeper", "password1": "marble and bronze", "password2": "marble and bronze"}


def test_the_welcome_link_makes_the_owner_once():
    link = people.owner_welcome_path()
    assert Client().post(link, SIGN_UP).url == "/"
    assert User.objects.get().is_operator
    assert Client().post(link, SIGN_UP | {"username": "second"}).status_code == 404
    assert people.owner_welcome_path() is None


def test_a_restart_ends_the_earlier_link():
    earlier, _ = people.owner_welcome_path(), people.owner_welcome_path()
    assert Client().get(earlier).status_code == 404


def test_a_weak_password_leaves_the_link_usable():
    link = people.owner_welcome_path()
    assert "too short" in Client().post(link, SIGN_UP | {"password1": "a", "password2": "a"}).text
    assert Client().post(link, SIGN_UP).status_code == 302


def test_an_added_user_sets_a_password_and_does_not_become_the_owner():
    user = people.add_user("colleague")
    password = {"new_password1": "marble and bronze", "new_password2": "marble and bronze"}
    Client().post(people.welcome_path(user), password)
    assert Client().login(username="colleague", password="marble and bronze")
    assert people.owner_welcome_path()


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(owner):
    page = owner.browser.post("/account", {"name": "scanner"}).text
    secret = re.search(r'id="token">(\w+)<', page)[1]
    token = Token.objects.get(name="scanner")
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in owner.browser.get("/account").text + token.digest
    assert program.get("/api/projects").status_code == 200
    owner.browser.post(f"/account/tokens/{token.pk}/revoke")
    assert program.get("/api/projects").status_code == 401


def test_nobody_revokes_anothers_token(owner, outsider):
    token = owner.user.tokens.get()
    assert outsider.browser.post(f"/account/tokens/{token.pk}/revoke").status_code == 404


def test_a_project_keeps_an_owner(owner, project):
    change = {"username": "owner", "role": "viewer"}
    refusal = owner.api("post", f"/projects/{project.pk}/members", change)
    assert "needs an owner" in refusal.json()["detail"]
    assert project.memberships.get().role == "owner"


def test_a_refused_action_returns_to_its_page_and_says_why(owner, project):
    page = f"/projects/{project.pk}/settings"
    member = {"username": "nobody", "role": "viewer"}
    response = owner.browser.post(
        f"/projects/{project.pk}/members", member, headers={"Referer": page}, follow=True
    )
    assert response.redirect_chain == [(page, 302)]
    assert "Nobody is called" in response.text


def test_the_secret_key_is_generated_and_private():
    key = settings.DATA / "secret-key"
    assert key.read_text() == settings.SECRET_KEY
    assert len(settings.SECRET_KEY) >= 50
    assert key.stat().st_mode & 0o077 == 0


def test_the_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True)
