from tests.webapp.labelling import stored_revision
from webapp.annotations import proposals, review
from webapp.projects import invitations

ROUTES = {
    "projects/<project_id>/labelling": ("GET", ""),
    "projects/<project_id>/classes": ("", "GET POST"),
    "projects/<project_id>/classes/new": ("", "POST"),
    "projects/<project_id>/classes/<value>": ("", "POST"),
    "projects/<project_id>/invitations": ("", "POST"),
    "projects/<project_id>/invitations/<invitation_id>/revoke": ("", "POST"),
    "captures/<capture_id>/labels": ("GET", ""),
    "captures/<capture_id>/labels/spread": ("", "POST"),
    "captures/<capture_id>/labels/state": ("", "POST"),
    "captures/<capture_id>/assignments": ("", "POST"),
    "items/<item_id>": ("GET", ""),
    "items/<item_id>/standing": ("GET", ""),
    "items/<item_id>/history": ("GET", ""),
    "api/projects/<project_id>/classes": ("GET", "POST"),
    "api/projects/<project_id>/classes/<value>": ("", "PATCH"),
    "api/projects/<project_id>/guidelines": ("GET", "PUT"),
    "api/projects/<project_id>/invitations": ("", "GET POST"),
    "api/projects/<project_id>/invitations/<invitation_id>": ("", "DELETE"),
    "api/captures/<capture_id>/labels": ("GET", ""),
    "api/captures/<capture_id>/labels/state": ("", "PUT"),
    "api/captures/<capture_id>/labels/spread": ("", "POST"),
    "api/captures/<capture_id>/labels/propose": ("", "POST"),
    "api/captures/<capture_id>/assignments": ("GET", "POST"),
    "api/captures/<capture_id>/assignments/<username>": ("", "DELETE"),
    "api/items/<item_id>/revisions": ("GET", "POST"),
    "api/items/<item_id>/prepare": ("", "POST"),
    "api/items/<item_id>/outline": ("", "POST"),
    "api/items/<item_id>/run-labels": ("", "POST"),
    "api/items/<item_id>/comments": ("GET", "POST"),
    "api/items/<item_id>/comments/<comment_id>/resolve": ("", "POST"),
    "api/revisions/<revision_id>": ("GET", ""),
    "api/revisions/<revision_id>/labels": ("GET", ""),
    "api/revisions/<revision_id>/picture": ("GET", ""),
    "api/revisions/<revision_id>/state": ("", "PUT"),
    "api/revisions/<revision_id>/result": ("", "POST"),
    "api/proposings/<proposing_id>": ("GET", ""),
}
BODIES = {
    "classes": '{"name": "lid"}',
    "guidelines": '{"text": ""}',
    "invitations": '{"role": "owner"}',
    "state": '{"state": "submitted"}',
    "propose": '{"run": 1}',
    "run-labels": '{"run": 1}',
    "assignments": '{"people": []}',
    "revisions": '{"parent": null}',
    "comments": '{"text": "Here"}',
}


def records(run, viewer):
    revision = stored_revision(run.dataset, run.author)
    return {
        "item_id": revision.item_id,
        "revision_id": revision.pk,
        "comment_id": review.comment(revision.sheet, run.author, "Here", None).pk,
        "proposing_id": proposals.propose(run, run.author).pk,
        "invitation_id": invitations.invite(run.project, run.author, "viewer", 1)[0].pk,
        "value": 1,
        "username": "owner",
    }
