from webapp.projects.models import Token

ROUTES = {
    "healthz": "GET:anyone",
    "login": "GET:anyone POST:anyone",
    "logout": "POST:user",
    "welcome/<secret>": "GET:anyone POST:anyone",
    "join/<secret>": "GET:anyone POST:anyone",
    "": "GET:user",
    "work": "GET:user",
    "sample": "POST:user",
    "projects/new": "GET:user POST:user",
    "account": "GET:user POST:user",
    "account/tokens/<token_id>/revoke": "POST:self",
    "api/": "",
    "api/docs": "GET:anyone",
    "api/openapi.json": "GET:anyone",
    "api/projects": "GET:user POST:user",
    "api/sample": "POST:user",
    "api/work": "GET:user",
}
BODIES = {}


def records(run, viewer):
    return {"secret": "unknown", "token_id": Token.objects.get(user=viewer.user).pk}
