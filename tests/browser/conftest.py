import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.chromium import launch
from benchmarks.server import Server
from tests.browser.steps import choose_password

# Generous, since the software renderer and a run may share two cores.
PATIENCE_MILLISECONDS = 120_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)

_numbers = itertools.count()


# Playwright's event loop must not outlast these tests: Django refuses queries beside one.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def page(browser):
    """Any error in the page's scripts fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1100, "height": 760}) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", lambda line: _is_fault(line) and errors.append(line.text))
        yield context.new_page()
    assert errors == []


@pytest.fixture
def token(page, server):
    """Signs a new user in, and gives their API token."""
    _, welcome, _, token = server.add_user(f"curator{next(_numbers)}")
    page.goto(server.url + welcome)
    choose_password(page)
    return token


def _is_fault(line):
    # Tests drop connections and send bad input on purpose.
    return line.type == "error" and "Failed to load resource" not in line.text
