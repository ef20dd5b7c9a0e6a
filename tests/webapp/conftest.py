import shutil

import pytest

from tests.webapp.cast import Person
from tests.webapp.route_tables import Furnished
from webapp.projects import people
from webapp.projects.models import Role


@pytest.fixture(autouse=True)
def _empty_site(db, settings):
    """Row numbers start again in each test, so the files named after them must too."""
    yield
    for folder in settings.DATA.iterdir():
        if folder.is_dir():
            shutil.rmtree(folder)


@pytest.fixture
def owner():
    return Person("owner")


@pytest.fixture
def outsider():
    return Person("outsider")


@pytest.fixture
def operator():
    person = Person("operator")
    people.change_account(None, person.user, is_operator=True)
    return person


@pytest.fixture
def project(owner):
    return people.create_project(owner.user, "Museum")


@pytest.fixture
def member(project):
    def add(name, role=Role.ANNOTATOR):
        person = Person(name)
        people.set_role(project, name, role)
        return person

    return add


@pytest.fixture
def viewer(member):
    return member("viewer", Role.VIEWER)


@pytest.fixture
def capture(owner, project, masked_vase):
    [capture] = owner.deliver(project, masked_vase)
    return capture


@pytest.fixture
def run(owner, capture):
    return owner.isolate(capture)


@pytest.fixture(scope="session")
def _made():
    return []


@pytest.fixture
def site(request, _made, tmp_path_factory):
    """See `Furnished`. Ask for it before the people, who are then its own."""
    if _made:
        _made[0].load()
    else:
        run, viewer = map(request.getfixturevalue, ("run", "viewer"))
        _made.append(Furnished.make(run, viewer, tmp_path_factory.mktemp("site")))
    return _made[0]
