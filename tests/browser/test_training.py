"""From ground truth to a model that is used, with a really small Mask R-CNN."""

import json
import subprocess

from playwright.sync_api import expect

from benchmarks.server import wait_for
from pipelines.core.card import read_card
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size
from tests.browser import steps


def import_truth(api, capture):
    project = api.get("/projects").json()["items"][0]["id"]
    started = api.post(f"/projects/{project}/label-imports", json={"capture": capture}).json()
    wait_for(lambda: api.get(f"/label-imports/{started['id']}").json()["summary"])


def test_a_manager_trains_a_model_and_a_script_runs_it(page, server, token, tmp_path):
    for seed in range(2):
        write_sample(tmp_path / "finds" / f"box-{seed}", "box", seed, Size(3, 96, 1000))
    subprocess.run(server.push_command(token, tmp_path / "finds"), check=True)
    with server.api(token) as api:
        for capture in (1, 2):
            import_truth(api, capture)

    page.goto(f"{server.url}/projects/1")
    page.get_by_role("link", name="Models").click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Name").fill("Boxes")
    page.get_by_text("More settings").click()
    for label, value in {
        "Steps": 40,
        "Picture size": 64,
        "Head width": 16,
        "Mask size": 14,
    }.items():
        page.get_by_label(label).fill(str(value))
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("heading", name="Boxes v1")).to_be_visible()
    expect(page.get_by_role("img", name="Validation scores by step")).to_be_visible()
    page.wait_for_function("() => document.querySelector('img.samples').naturalWidth")
    saved = steps.download(page, page.get_by_role("link", name="Download").click)
    assert (saved.name, read_card(saved).steps) == ("Boxes-v1.safetensors", 40)

    # Photos this small cannot show that the poses fit.
    (settings := tmp_path / "settings.toml").write_text("check_poses = false")
    for number, model in enumerate([saved, "Boxes"]):
        out = tmp_path / str(number)
        options = ("--run", "isolate", "--model", model, "--settings", settings, "--out", out)
        subprocess.run(server.push_command(token, tmp_path / "finds/box-0", *options), check=True)
        used = json.loads((out / "result.json").read_text())["model"]
        assert (used["name"], used["trained_on"] + used["validated_on"]) == ("Boxes", 3)
