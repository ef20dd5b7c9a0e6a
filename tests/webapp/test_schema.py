"""The API against its own schema, by schemathesis, on the records that routes/ makes.

It runs on PostgreSQL, which refuses more than SQLite does, or wherever FACETRY_FUZZ_EXAMPLES gives
the length of the search.
"""

import os
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from functools import cache

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, connection
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from ninja.openapi.schema import OpenAPISchema
from schemathesis import GenerationMode

from tests.webapp.cast import Person
from tests.webapp.route_tables import TABLES, for_route, needs, rolled_back
from webapp.api import api
from webapp.projects import people

EXAMPLES = int(os.environ.get("FACETRY_FUZZ_EXAMPLES", 2))
# Input that fits the schema can still be wrong, as a name that is taken is. tus fixes its statuses.
CHECKS = {
    "positive_data_acceptance": {
        "expected-statuses": ["2xx", "400", "401", "403", "404", "409", "413", "415", "422", "507"]
    },
    "negative_data_rejection": {
        "expected-statuses": ["400", "401", "403", "404", "405", "409", "412", "415", "422"]
    },
    "missing_required_header": {"expected-statuses": ["400", "401", "412", "422"]},
    "not_a_server_error": {"expected-statuses": ["2xx", "4xx", "507"]},
}


@cache
def load_schema():
    config = schemathesis.Config.from_dict({"checks": CHECKS})
    return schemathesis.openapi.from_wsgi("/api/openapi.json", WSGIHandler(), config=config)


@pytest.fixture
def schema(site, monkeypatch):
    monkeypatch.setattr("webapp.tasks.asking.PATIENCE", timedelta(0))  # No worker will answer.
    # As Django's own client does, since the test's transaction has to outlast each request.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    yield load_schema()
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def fuzz(operation, values, token):
    """The statuses that it answered with."""
    real = {each.name: values[each.name] for each in operation.path_parameters}
    searches = [(GenerationMode.POSITIVE, real), (GenerationMode.NEGATIVE, real)]
    searches += [(mode, None) for mode in GenerationMode if real and EXAMPLES > 2]
    statuses = set()
    for mode, path in searches:

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
        @given(operation.as_strategy(mode, path_parameters=path))
        def check(case):
            with rolled_back():
                answer = case.call_and_validate(headers={"Authorization": f"Bearer {token}"})
            statuses.add(answer.status_code)

        if mode.is_positive or not path or operation.query or operation.body:
            with suppress(Unsatisfiable):  # Any text is a good value for some parameters.
                check()
    return statuses


@pytest.mark.skipif(
    connection.vendor == "sqlite" and "FACETRY_FUZZ_EXAMPLES" not in os.environ,
    reason="`make test-on-postgres` runs it.",
)
@pytest.mark.parametrize("name", TABLES)
def test_the_api_keeps_to_its_schema(name, site, schema, owner, subtests):
    people.change_account(None, owner.user, is_operator=True)
    for method, route, need in needs(TABLES[name]):
        path = "/" + route.replace("<", "{").replace(">", "}")
        if path in schema.raw_schema["paths"]:
            token = (Person("viewer") if need == "self" else owner).token
            with subtests.test(f"{method} {route}"):
                statuses = fuzz(schema[path][method], for_route(site.values[name], route), token)
                assert statuses - {401, 404} or need == "nobody"


def test_no_two_shapes_share_a_name(monkeypatch):
    """The schema would keep one of them, and describe the other's routes wrongly."""
    shapes, add = defaultdict(set), OpenAPISchema.add_schema_definitions

    def note(self, definitions):
        for name, shape in definitions.items():
            if "properties" in shape:
                shapes[name].add(frozenset(shape["properties"]))
        add(self, definitions)

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    monkeypatch.delitem(vars(api), "_schema", raising=False)
    api.get_openapi_schema()
    assert [name for name, found in shapes.items() if len(found) > 1] == []


def test_every_list_is_paginated_and_every_refusal_documented():
    for path, methods in api.get_openapi_schema()["paths"].items():
        if answer := methods.get("get", {}).get("responses", {}).get(200):
            shape = answer["content"].get("application/json", {}).get("schema", {})
            assert shape.get("type") != "array", path
        assert all({401, 404, 422} <= each["responses"].keys() for each in methods.values())


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (r'{"name": "a\\u0000"}', 201),
        (r'{"name": "a\u0000"}', 400),
        (r'{"name": "a\ud800"}', 400),
        ('{"name": "12345678901234567890"}', 201),
        ('{"name": 12345678901234567890}', 400),
        ('{"name": NaN}', 400),
        ('{"name": 1e999}', 400),
        ("[" * 100_000, 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_body_that_cannot_be_stored_is_refused(owner, body, status):
    assert owner.api("post", "/projects", body).status_code == status


def test_odd_requests_are_refused_in_json(owner, project):
    here = f"/projects/{project.pk}"
    refusals = [
        owner.api("get", "/nothing"),
        owner.api("get", f"/projects/{2**70}"),
        owner.api("get", f"{here}/captures?search=%00"),
        owner.api("put", here, {}),
        owner.api("post", f"{here}/invitations", {"role": "viewer", "places": True}),
    ]
    assert [each.status_code for each in refusals] == [404, 404, 400, 405, 422]
    assert all(each.json()["detail"] for each in refusals)
