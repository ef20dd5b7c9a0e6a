"""A server whose data folder is a small filesystem of its own, which the test fills."""

import itertools
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.server import Server, wait_for
from tests.deployment.driving import command, running
from tests.deployment.traffic import traffic
from webapp.datasets.uploads import DISK_RESERVE_BYTES

UNSHARE = ["unshare", "--map-root-user", "--mount"]
SIZE = DISK_RESERVE_BYTES + 128 * 2**20

pytestmark = pytest.mark.xdist_group("full disk")


@pytest.fixture
def cramped(tmp_path, masked_vase):
    """The filesystem is mounted for this server alone, and goes when its processes have gone."""
    if refusal := command([*UNSHARE, "true"]).stderr:
        pytest.skip(f"This user may not make a filesystem of their own. {refusal}")
    server = Server(tmp_path)
    server.data.mkdir()
    mount = f'mount -t tmpfs -o size={SIZE} facetry "$0" && echo mounted && read _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNSHARE, "sh", "-c", mount, server.data], **pipes) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--wd"]
        server.facetry = [*enter, "--preserve-credentials", *server.facetry]
        server.data = Path(f"/proc/{holder.pid}/root{server.data}")
        with running(server, masked_vase) as site:
            yield site


@contextmanager
def filled(folder):
    disk = os.statvfs(folder)
    assert disk.f_blocks * disk.f_frsize == SIZE, "only the test's own filesystem is filled"
    filler = folder / "filler"
    with filler.open("wb", buffering=0) as file, pytest.raises(OSError, match="No space"):
        file.writelines(itertools.repeat(bytes(2**20)))
    try:
        yield
    finally:
        filler.unlink()


def test_a_full_disk_is_named_and_all_goes_on_once_there_is_room(cramped):
    with traffic(cramped) as flow:
        with cramped.frozen_run() as (run, child), filled(cramped.data):
            child.resume()
            wait_for(lambda: not any((cramped.data / "scratch").iterdir()))
            wait_for(lambda: flow.refusals)
        task = cramped.wait_for_end(run)
    assert flow.refusals == {507}
    assert (task["state"], task["error"][:26]) == ("failed", "The server's disk is full.")
    cramped.assert_finishes_once(cramped.start_run(), attempts=1)
