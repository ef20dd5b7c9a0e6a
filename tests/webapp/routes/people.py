from webapp.projects.models import Token

ROUTES = {
    "healthz": "GET:anyone",
    "login": "GET:anyone POST:anyone",
    "forgotten": "GET:anyone POST:anyone",
    "logout": "POST:user",
    "welcome/<secret>": "GET:anyone POST:anyone",
    "join/<secret>": "GET:anyone POST:anyone",
    "": "GET:user",
    "work": "GET:user",
    "sample": "POST:user",
    "projects/new": "GET:user POST:user",
    "account": "GET:user POST:user",
    "account/tokens/<token_id>/revoke": "POST:self",
    "account/password": "POST:user",
    "account/mail": "POST:user",
    "accounts": "GET:operator POST:operator",
    "accounts/<user_id>": "POST:operator",
    "activity": "GET:operator",
    "projects/<project_id>/activity": "GET:review",
    "api/account": "GET:user",
    "api/account/tokens": "GET:user",
    "api/account/tokens/<token_id>": "DELETE:self",
    "api/accounts": "GET:operator POST:operator",
    "api/accounts/<user_id>": "PATCH:operator",
    "api/accounts/<user_id>/reset": "POST:operator",
    "api/activity": "GET:operator",
    "api/projects/<project_id>/activity": "GET:review",
    "api/": "",
    "api/docs": "GET:anyone",
    "api/openapi.json": "GET:anyone",
    "api/projects": "GET:user POST:user",
    "api/sample": "POST:user",
    "api/work": "GET:user",
}
BODIES = {"accounts": '{"username": "newcomer"}'}


def records(run, viewer):
    return {
        "user_id": viewer.user.pk,
        "secret": "unknown",
        "token_id": Token.objects.get(user=viewer.user).pk,
    }
