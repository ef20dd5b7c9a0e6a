ROUTES = {
    "operations": "GET:operator",
    "api/operations": "GET:operator",
    "api/metrics": "GET:operator",
}
BODIES = {}


def records(run, viewer):
    return {}
