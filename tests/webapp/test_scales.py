import numpy as np
import pytest

from pipelines.files.geometry_io import read_geometry
from webapp.datasets import blobs

KNOWN = {"start": [0, 0, 0], "end": [0, 0, 2], "length": "12,5", "unit": "cm"}


def route(capture):
    return f"/previews/{capture.version.preview_id}/scale"


def vertices(run):
    return read_geometry(blobs.lay_out(blobs.by_path(run.files.all())) / "object.ply").vertices


def test_a_scale_reaches_exports_and_lasts_as_long_as_the_models_file(owner, project, capture, run):
    for refused in ({"end": [0, 0, 0]}, {"length": "-1"}, {"length": "far"}):
        assert owner.api("put", route(capture), KNOWN | refused).status_code == 422
    assert owner.api("put", route(capture), KNOWN).json()["factor"] == 6.25
    in_mm = owner.finish(owner.start(capture, "export", run, unit="mm"))
    assert vertices(in_mm) == pytest.approx(62.5 * vertices(run), rel=1e-5)
    own = owner.finish(owner.start(capture, "export", run, unit="model"))
    assert np.array_equal(vertices(own), vertices(run))

    [later] = owner.deliver(project, {"notes.txt": b"Case 4"}, capture)
    assert route(later) != route(capture)
    assert owner.api("get", route(later)).json()["length"] == 12.5
    with blobs.read(in_mm.files.get(path="object.ply").blob) as other:
        [replaced] = owner.deliver(project, {"mesh.ply": other.read()}, capture)
    assert owner.api("get", route(replaced)).json() is None

    assert owner.api("delete", route(later)).status_code == 204
    assert owner.api("get", route(capture)).json() is None
