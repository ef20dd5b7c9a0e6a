from tests.webapp.labelling import stored_revision
from webapp.annotations import proposals, review
from webapp.projects import invitations

ROUTES = {
    "projects/<project_id>/labelling": "GET",
    "projects/<project_id>/classes": "GET:review POST:review",
    "projects/<project_id>/classes/new": "POST:review",
    "projects/<project_id>/classes/<value>": "POST:review",
    "projects/<project_id>/invitations": "POST:administer",
    "projects/<project_id>/invitations/<invitation_id>/revoke": "POST:administer",
    "captures/<capture_id>/labels": "GET",
    "captures/<capture_id>/labels/spread": "POST:annotate",
    "captures/<capture_id>/labels/state": "POST:annotate",
    "captures/<capture_id>/assignments": "POST:review",
    "items/<item_id>": "GET",
    "items/<item_id>/standing": "GET",
    "items/<item_id>/history": "GET",
    "api/projects/<project_id>/classes": "GET POST:review",
    "api/projects/<project_id>/classes/<value>": "PATCH:review",
    "api/projects/<project_id>/guidelines": "GET PUT:review",
    "api/projects/<project_id>/invitations": "GET:administer POST:administer",
    "api/projects/<project_id>/invitations/<invitation_id>": "DELETE:administer",
    "api/captures/<capture_id>/labels": "GET",
    "api/captures/<capture_id>/labels/state": "PUT:annotate",
    "api/captures/<capture_id>/labels/spread": "POST:annotate",
    "api/captures/<capture_id>/labels/propose": "POST:annotate",
    "api/captures/<capture_id>/assignments": "GET POST:review",
    "api/captures/<capture_id>/assignments/<username>": "DELETE:review",
    "api/items/<item_id>/revisions": "GET POST:annotate",
    "api/items/<item_id>/prepare": "POST:annotate",
    "api/items/<item_id>/outline": "POST:annotate",
    "api/items/<item_id>/run-labels": "POST:annotate",
    "api/items/<item_id>/comments": "GET POST:annotate",
    "api/items/<item_id>/comments/<comment_id>/resolve": "POST:annotate",
    "api/revisions/<revision_id>": "GET",
    "api/revisions/<revision_id>/labels": "GET",
    "api/revisions/<revision_id>/picture": "GET",
    "api/revisions/<revision_id>/state": "PUT:annotate",
    "api/revisions/<revision_id>/result": "POST:run",
    "api/proposings/<proposing_id>": "GET",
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
