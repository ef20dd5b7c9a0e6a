from datetime import timedelta

from django.db.models import F
from django.test import Client

from webapp.projects import people
from webapp.projects.models import Invitation, Role, User

PASSWORDS = {"password1": "marble and bronze", "password2": "marble and bronze"}


def invite(owner, project, places=1):
    body = {"role": "annotator", "places": places}
    return owner.api("post", f"/projects/{project.pk}/invitations", body).json()


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def test_a_link_admits_as_many_as_it_has_places(owner, outsider, project):
    people.change_account(None, owner.user, admits_newcomers=True)
    link = invite(owner, project, places=2)["link"]
    owner.browser.post(link)
    outsider.browser.get(link)
    assert roles(project) == {"owner": "owner"}

    outsider.browser.post(link)
    joined = Client().post(link, {"username": "volunteer", **PASSWORDS}, follow=True)
    late = Client().post(link, {"username": "latecomer", **PASSWORDS})

    assert "Museum" in joined.text
    assert late.status_code == 404
    assert roles(project) == {"owner": "owner", "outsider": "annotator", "volunteer": "annotator"}
    assert not User.objects.filter(is_operator=True).exists()


def test_a_link_ends_when_revoked_lapsed_or_its_author_leaves(owner, member, project):
    revoked, lapsed, orphaned = (invite(owner, project) for _ in range(3))
    owner.api("delete", f"/projects/{project.pk}/invitations/{revoked['id']}")
    Invitation.objects.filter(pk=lapsed["id"]).update(expires=F("expires") - timedelta(days=8))
    listed = owner.api("get", f"/projects/{project.pk}/invitations").json()["items"]
    assert listed == [orphaned | {"link": None}]

    member("heir", Role.OWNER)
    people.set_role(project, "owner", Role.VIEWER)

    assert {Client().get(each["link"]).status_code for each in (revoked, lapsed, orphaned)} == {404}


def test_a_link_makes_no_account_until_the_operator_allows_it(owner, outsider, project):
    invitation = invite(owner, project, places=2)
    page = Client().post(invitation["link"], {"username": "volunteer", **PASSWORDS})
    outsider.browser.post(invitation["link"])
    assert "You need an account" in page.text
    assert not invitation["makes_accounts"]
    assert roles(project) == {"owner": "owner", "outsider": "annotator"}
