from tests.webapp.cast import work
from webapp.annotations import surface_copies

ROUTES = {
    "api/versions/<version_id>/editing-copy": "GET POST",
    "api/versions/<version_id>/editing-copy/<part>": "GET",
}
BODIES = {}


def records(run, viewer):
    surface_copies.ask_for(run.version)
    work()
    return {"part": "links"}
