import json
import shutil

import numpy as np
import pytest

from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.shapes.copies import remeshed
from pipelines.samples.shapes.generate import write_library
from pipelines.scoring.retrieval import Rankings
from tests.shapes import see_coarsely, write_part
from webapp.cli import main


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    write_library(folder, 0, ["channel", "hex_bolt", "o_ring"], parts=3, queries=1, unknown=0)
    return folder


@pytest.fixture
def case(generated, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(generated, tmp_path / "case"))
    return tmp_path / "case"


@pytest.fixture
def encodings(monkeypatch):
    return see_coarsely(monkeypatch)


def search(case, *options, queries="queries"):
    assert main(["shapes", "library", queries, "--out", "out", "--overwrite", *options]) == 0
    return json.loads((case / "out/result.json").read_text())


def test_queries_are_classified_and_ranked_beyond_what_is_listed(case, encodings):
    (case / "library/channel/broken.stl").write_bytes(b"solid\nfacet")
    (case / "queries/empty.obj").touch()
    result, rankings = search(case, "--top", "2"), Rankings.read(case / "out")
    for name, true_class in json.loads((case / "truth.json").read_text()).items():
        answer = result["queries"][name]
        assert (answer["class"], answer["unknown"]) == (true_class, False)
        assert [match.split("/")[0] for match in answer["matches"]] == [true_class] * 2
        assert rankings.score(name, true_class).average_precision == 1
    assert [warning.split()[0] for warning in result["warnings"]] == [
        "channel/broken.stl",
        "empty.obj",
    ]
    assert result["skipped"]["queries"]["empty.obj"].startswith("This file is empty.")


def test_the_index_spares_all_but_new_parts(case, encodings):
    query = "library/o_ring/o_ring-1.stl"
    search(case, "--index", "parts.index", queries=query)
    search(case, "--index", "parts.index", "--method", "moments-euclidean", queries=query)
    (case / "library/channel").rename(case / "library/槽钢")
    (case / "library/hex_bolt/hex_bolt-1.stl").unlink()
    write_part(case / "library/loose.ply", "link")
    (case / "classes.json").write_text('{"o_ring/o_ring-1.stl": "seal"}')
    encodings.clear()
    result = search(case, "--index", "parts.index", "--classes", "classes.json", queries=query)
    assert len(encodings) == result["library"]["encoded"] == 1
    assert result["library"]["classes"] == {"hex_bolt": 2, "o_ring": 2, "seal": 1, "槽钢": 3}
    assert result["queries"]["o_ring-1.stl"]["class"] == "seal"


def test_a_copy_finds_its_original_and_sizes_tell_duplicates_apart(case, encodings):
    original = "channel/channel-2.stl"
    mesh = read_geometry(case / "library" / original)
    write_geometry(case / "library/big.obj", Geometry(3 * mesh.vertices, mesh.faces))
    write_geometry(case / "queries/same.ply", mesh)
    write_geometry(case / "queries/copy.ply", remeshed(mesh, np.random.default_rng(0)))
    result = search(case, "--index", "index")
    assert result["duplicates"] == [["big.obj", original]]
    assert set(result["queries"]["copy.ply"]["matches"][:2]) == {"big.obj", original}
    assert result["queries"]["same.ply"]["matches"][:2] == [original, "big.obj"]

    def matches(*options):
        found = search(case, "--index", "index", *options, queries="queries/same.ply")
        return found["queries"]["same.ply"]["matches"]

    longest = result["queries"]["same.ply"]["size"][0]
    assert matches("--size-within", "2") == [original]
    assert matches("--min-size", str(2.99 * longest), "--max-size", str(3 * longest)) == ["big.obj"]


@pytest.mark.parametrize("method", ["moments-hmm", "hu-eccentricity-hmm", "moments-euclidean"])
def test_a_published_method_searches_within_its_class_the_same_each_time(case, method):
    options = "--method", method, "--restarts", "1", "--index", "index"
    first, second = (search(case, *options, queries="library/o_ring")["queries"] for _ in range(2))
    assert first == second
    assert {answer["class"] for answer in first.values()} == {"o_ring"}
    assert [answer["matches"][0] for answer in first.values()] == [f"o_ring/{n}" for n in first]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["library", "nowhere"], "nowhere: There is no such file"),
        (["library", "truth.json"], "truth.json: There are no parts here."),
        (["library", "bad.stl"], "bad.stl: This file is truncated"),
        (["library", "queries", "--index", "truth.json"], "This is not an index of parts"),
        (["library", "queries", "--classes", "bad.stl"], "This is not a JSON object"),
        (["library", "queries", "--min-size", "9", "--max-size", "2"], "Swap them."),
    ],
)
def test_bad_input_is_explained_and_nothing_is_lost(case, capsys, arguments, message):
    (case / "bad.stl").write_bytes(b"not a part")
    assert main(["shapes", *arguments, "--out", "out"]) == 2
    assert message in capsys.readouterr().err
    assert json.loads((case / "truth.json").read_text())
