from webapp.audits import drawing

ROUTES = {
    "projects/<project_id>/dashboard": "GET",
    "projects/<project_id>/audits": "GET POST:review",
    "audits/<audit_id>": "GET",
    "audits/<audit_id>/close": "POST:review",
    "audits/<audit_id>/sample/<place>/photos/<number>": "GET",
    "api/projects/<project_id>/dashboard": "GET",
    "api/projects/<project_id>/audits": "GET POST:review",
    "api/audits/<audit_id>": "GET",
    "api/audits/<audit_id>/sample/<place>": "PUT:review",
    "api/audits/<audit_id>/sign": "POST:review",
    "api/audits/<audit_id>/abandon": "POST:review",
}
BODIES = {"<place>": '{"verdict": "accepted"}', "abandon": '{"reason": "Wrong batch"}'}


def records(run, viewer):
    audit = drawing.draw(run.project, run.author, drawing.Plan())
    return {"audit_id": audit.pk, "place": 1, "number": 0}
