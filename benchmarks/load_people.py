"""The requests that people's browsers make. Each routine yields where its person pauses."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Self

import httpx
import numpy as np

from benchmarks.server import Server

Timings = defaultdict[str, list[float]]

SAVES_A_PHOTO = 10
# As many as the outline of an object in a photo of about 4 megapixels has.
RUNS = 3000
PROJECT_PAGES = ("", "/review", "/labelling", "/models", "/reports", "/audits", "/dashboard")
_CSRF = "a" * 32


class Person:
    def __init__(self, server: Server, name: str, captures: Iterable[int]) -> None:
        from django.test import Client

        from webapp.projects.models import User

        (session := Client()).force_login(User.objects.get(username=name))
        self.http, self.captures = server.http(), list(captures)
        self.http.cookies.update({key: morsel.value for key, morsel in session.cookies.items()})
        self.http.cookies["facetry_csrf"] = _CSRF
        self.http.headers.update({"X-CSRFToken": _CSRF, "Origin": server.url})
        self.timings, self.errors = Timings(list), 0

    @classmethod
    def joining(cls, server: Server, name: str, captures: Iterable[int]) -> Self:
        """A new annotator, to whom these captures are assigned."""
        from webapp.annotations.assignments import assign
        from webapp.projects import people
        from webapp.projects.models import Project, Role

        project = Project.objects.get()
        people.add_user(name)
        people.set_role(project, name, Role.ANNOTATOR)
        for capture in project.datasets.filter(pk__in=list(captures)):
            assign(capture, [name], [], blind=False)
        return cls(server, name, captures)

    def ask(self, title: str, method: str, path: str, body: Any = None) -> httpx.Response:
        start = time.perf_counter()
        response = self.http.request(method, path, json=body)
        self.timings[title].append(time.perf_counter() - start)
        self.errors += not response.is_success
        return response


def annotate(person: Person) -> Iterator[None]:
    chance = np.random.default_rng()
    for capture in itertools.cycle(person.captures):
        person.ask("work page", "GET", "/work")
        yield
        person.ask("labels page", "GET", f"/captures/{capture}/labels")
        entries = person.http.get(f"/api/captures/{capture}/labels").json()["items"]
        yield
        for entry in [entry for entry in entries if entry["kind"] == "photo"][:2]:
            item, parent = f"/items/{entry['item_id']}", entry["latest"] and entry["latest"]["id"]
            person.ask("editor page", "GET", item)
            if parent:
                person.ask("opening labels", "GET", f"/api/revisions/{parent}/labels")
            for _ in range(SAVES_A_PHOTO):
                edit = {"parent": parent, "labels": _drawing(entry["shape"], chance)}
                parent = person.ask("save", "POST", f"/api{item}/revisions", edit).json()["id"]
                person.ask("standing", "GET", f"{item}/standing")
                yield
            person.ask("submit", "PUT", f"/api/revisions/{parent}/state", {"state": "submitted"})


def manage(person: Person) -> Iterator[None]:
    for capture in itertools.cycle(person.captures):
        pages = {"home": "/", "capture": f"/captures/{capture}", "result": f"/runs/{capture}"}
        pages |= {tab[1:] or "project": f"/projects/1{tab}" for tab in PROJECT_PAGES}
        for title, path in pages.items():
            person.ask(f"{title} page", "GET", path)
            yield


def _drawing(shape: list[int], chance: np.random.Generator) -> dict[str, list[int]]:
    pixels = shape[0] * shape[1]
    ends = np.unique(chance.integers(1, pixels, RUNS))
    lengths = np.diff(ends, prepend=0, append=pixels).tolist()
    return {"shape": shape, "lengths": lengths, "classes": [n % 2 for n in range(len(lengths))]}
