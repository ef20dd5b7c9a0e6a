"""Faults that befall `make run` and a deployment alike."""

import json
import subprocess

import numpy as np
import psutil
import pytest

from benchmarks.server import FACETRY, wait_for
from tests.deployment.driving import command, family_of, is_alive, lane_process, wait_until_gone
from tests.deployment.traffic import traffic


def kill_and_start_again(server):
    family = family_of(server.process)
    server.kill()
    wait_until_gone(family)
    server.start()


def test_a_server_killed_in_mid_save_and_mid_upload_loses_nothing_that_it_acknowledged(site):
    with traffic(site):
        kill_and_start_again(site.server)


def test_a_push_resumes_a_file_when_the_server_comes_back(site, tmp_path):
    server, size = site.server, 200 * 2**20
    (folder := tmp_path / "large").mkdir()
    with (folder / "cloud.bin").open("wb") as file:
        file.truncate(size)
    arguments = server.push_command(site.token, folder)
    options = {"env": server.environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, **options) as push:
        part = wait_for(lambda: next((server.data / "uploads").glob("*"), None))
        wait_for(lambda: part.stat().st_size)
        psutil.Process(push.pid).suspend()
        try:
            kill_and_start_again(server)
            assert 0 < part.stat().st_size < size
        finally:
            psutil.Process(push.pid).resume()
        assert "Sent 1 of 1 files" in push.stderr.read()
    assert push.returncode == 0
    assert not part.exists()


def test_a_run_outlasts_the_process_that_was_killed_in_the_middle_of_it(site):
    with site.frozen_run() as (run, child):
        child.kill()
    assert "The worker was killed" in site.assert_finishes_once(run, attempts=2)["log"]


def test_a_run_that_keeps_killing_its_process_stops_after_three_tries(site):
    with site.frozen_run() as (run, child):
        child.kill()
    for attempt in (2, 3):
        wait_until_gone([child])
        child = lane_process(site.worker)
        site.freeze_mid_run(child, attempt)
        child.kill()
    task = site.wait_for_end(run)
    assert task["state"] == "failed"
    assert "lack of memory. That happened 3 times" in task["error"]


def test_a_run_that_is_out_of_memory_says_so_and_the_next_one_works(site):
    site.assert_finishes_once(site.start_run(), attempts=1)  # Now its libraries are loaded.
    child = lane_process(site.worker)
    child.rlimit(psutil.RLIMIT_AS, (child.memory_info().vms + 64 * 2**20,) * 2)
    task = site.wait_for_end(site.start_run(masks="vast-masks"))
    assert (task["state"], task["error"][:29]) == ("failed", "The worker ran out of memory.")
    site.assert_finishes_once(site.start_run(), attempts=1)
    assert not is_alive(child)


def test_cancelling_ends_the_process_that_does_the_work(site):
    child = lane_process(site.worker)
    child.suspend()
    run = site.start_run()
    wait_for(lambda: site.get(run)["task"]["state"] == "running")
    site.api.post(f"{run}/cancel")
    wait_until_gone([child])
    assert site.get(run)["task"]["state"] == "cancelled"


@pytest.mark.xdist_group("alone")
def test_a_push_outlasts_make_run_killed_in_mid_run_and_gets_what_the_local_command_gets(
    alone, vase, tmp_path
):
    pushed, local, settings = tmp_path / "pushed", tmp_path / "local", tmp_path / "settings.toml"
    settings.write_text('masks = "masks"')
    options = ("--run", "isolate", "--settings", settings, "--out", pushed)
    child = lane_process(alone.worker)
    with subprocess.Popen(alone.server.push_command(alone.token, vase, *options)) as push:
        alone.freeze_mid_run(child)
        kill_and_start_again(alone.server)
    assert push.returncode == 0
    latest = alone.get(f"/captures/{alone.capture}/runs")["items"][0]
    alone.assert_finishes_once(f"/runs/{latest['id']}", attempts=2)

    command([*FACETRY, "isolate", vase, "--masks", vase / "masks", "--out", local])
    results = [json.loads((out / "result.json").read_text()) for out in (pushed, local)]
    assert results[0] | {"timings": 0} == results[1] | {"timings": 0}
    names = [{path.relative_to(out) for path in out.rglob("*")} for out in (pushed, local)]
    assert names[0] == names[1]
    assert np.array_equal(np.load(pushed / "labels.npy"), np.load(local / "labels.npy"))


def test_a_worker_that_is_told_to_stop_hands_its_run_back(site):
    worker = site.worker
    with site.frozen_run() as (run, _):
        family = family_of(worker)
        worker.terminate()
        wait_until_gone(family)
    assert worker.wait() == 0
    if worker is site.server.process:
        site.server.start()
    else:
        site.server.add_worker("cpu-worker --lanes short long")
    assert "The worker was shut down" in site.assert_finishes_once(run, attempts=2)["log"]
