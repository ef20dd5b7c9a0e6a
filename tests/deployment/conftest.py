"""Each site is started once. The tests that share one are grouped, and groups run side by side."""

import shutil

import pytest
from PIL import Image

from benchmarks.deployment import Deployment
from benchmarks.server import Server
from tests.deployment.driving import running


@pytest.fixture(scope="session")
def vase(tmp_path_factory, masked_vase):
    """With a second folder of masks, one of which takes 150 MB to read."""
    folder = tmp_path_factory.mktemp("vase") / "vase"
    shutil.copytree(masked_vase, folder)
    vast = shutil.copytree(folder / "masks", folder / "vast-masks")
    with Image.open(first := min(vast.glob("*.png"))) as mask:
        mask.resize((mask.width * 45, mask.height * 45), Image.Resampling.NEAREST).save(first)
    return folder


@pytest.fixture(scope="session")
def alone(tmp_path_factory, vase):
    """What `make run` starts."""
    with running(Server(tmp_path_factory.mktemp("alone")), vase) as site:
        yield site


@pytest.fixture(scope="session")
def team(tmp_path_factory, vase):
    """A deployment with one worker, so that it is known which has a run."""
    workers = ["cpu-worker --lanes short long"]
    server = Deployment(tmp_path_factory.mktemp("team"), workers, web="--processes 2")
    with running(server, vase) as site:
        yield site


@pytest.fixture(
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("alone", "team")]
)
def site(request):
    return request.getfixturevalue(request.param)
