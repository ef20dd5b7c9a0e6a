import json

import pytest

from pipelines import cli
from webapp.cli import main


@pytest.fixture
def settings_of(monkeypatch):
    def settings_of(*arguments):
        given = []
        monkeypatch.setattr(
            cli,
            "execute",
            lambda job, order, settings, **_: given.append(settings) or {"timings": {"total": 0}},
        )
        assert main(["isolate", *map(str, arguments), "capture", "--out", "out"]) == 0
        return given[0]

    return settings_of


def test_spots_may_be_negative_and_in_any_notation(settings_of):
    settings = settings_of("--keep", -0.1, "-1e-3", 5, "--keep", 1, 2, 3, "--subject", "-.5", 0, 0)
    assert (settings.keep, settings.subject) == ([[-0.1, -0.001, 5], [1, 2, 3]], [-0.5, 0, 0])


def test_an_option_wins_over_a_settings_file_saved_on_windows(settings_of, tmp_path):
    file = tmp_path / "settings.json"
    file.write_text('{"base": "with",\r\n"refine_masks": true}', encoding="utf-8-sig")
    settings = settings_of("--settings", file, "--base", "without")
    assert (settings.base, settings.refine_masks) == ("without", True)


def test_inspect_prints_the_counts(masked_vase, capsys):
    assert main(["inspect", str(masked_vase), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert list(told) == ["format", "cameras", "photos", "faces", "points", "warnings"]
    assert (told["format"], told["cameras"], told["photos"], told["points"]) == ("colmap", 8, 8, 0)


def test_bad_input_ends_with_status_2_and_the_cause(tmp_path, capsys):
    assert main(["isolate", str(tmp_path / "missing"), "--out", str(tmp_path / "out")]) == 2
    assert "missing: There is no such file or folder." in capsys.readouterr().err
