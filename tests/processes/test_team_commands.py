import json
import shutil

import pytest

from benchmarks.server import Server, wait_for
from webapp.cli import main


@pytest.fixture(scope="module")
def site(tmp_path_factory, masked_vase):
    """A server with one isolated capture, whose truth came with it."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(masked_vase, folder / "vase/capture")
    shutil.copytree(masked_vase / "masks", folder / "vase/truth/masks")
    (folder / "settings").write_text(json.dumps({"masks": "capture/masks"}))
    with Server(folder) as server:
        token = server.add_user("manager")[-1]
        where = ["--url", server.url, "--token", token, "--project", "Museum"]
        run = ["--run", "isolate", "--settings", str(folder / "settings")]
        assert main(["push", str(folder / "vase"), *run, *where]) == 0
        api = server.api(token)
        wait_for(lambda: api.get("/captures/1/labels").json()["items"][1]["latest"])
        yield api, where


@pytest.fixture
def facetry(site, capsys):
    def run(*words, status=0):
        assert main([*map(str, words), *site[1]]) == status
        printed = capsys.readouterr()
        return printed.out + printed.err

    return run


def test_a_manager_invites_assigns_and_reviews(site, facetry):
    api, vase = site[0], ("--capture", "vase")
    photo = api.get("/captures/1/labels").json()["items"][1]["name"]

    assert "Join Museum" in api.get(facetry("invite").splitlines()[0]).text
    assert "manager\tmade a link that invites 1 annotator" in facetry("activity")
    facetry("assign", "manager", "--photos", photo, *vase)
    assert api.get("/work").json()["items"][0]["total"] == 1
    facetry("assign", "manager", "--end", *vase)
    assert api.get("/work").json()["items"] == []
    assert "no photo called" in facetry("review", "--photos", "9.jpg", *vase, status=2)
    for state in ("sent_back", "submitted"):
        listed = facetry("review", "--photos", photo, "--set", state, "--comment", "Rim", *vase)
        assert listed == f"{photo}\t{state}\tmanager\n"
    assert f"{photo}\tapproved" in facetry("review", "--set", "approved", *vase)


def test_a_manager_reports_audits_and_sees_the_dashboard(facetry, tmp_path):
    assert facetry("report", "--captures", "vase", "--out", tmp_path / "report").startswith("Yes")
    assert "Draw a sample first" in facetry("audit", "--sign", status=2)
    assert "1\tvase\tnot judged" in facetry("audit")
    assert "100.0%" in facetry("audit", 1, "--accept", 1, "--sign", "--out", tmp_path / "audit")
    assert "Results to review: 1\n  vase" in facetry("dashboard")

    for folder in ("report", "audit"):
        assert (tmp_path / folder / "report.pdf").read_bytes().startswith(b"%PDF")
        assert list((tmp_path / folder / "tables").glob("*.csv"))
