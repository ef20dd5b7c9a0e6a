import json
from dataclasses import replace

import pytest

from pipelines.core.errors import InputError
from pipelines.core.job import Job, Order, Outcome, Settings
from pipelines.core.result import execute


class CopySettings(Settings):
    name: str = "copy.txt"
    fail: bool = False


def copy(order, settings):
    with order.progress.stage("Copying"):
        (order.out / settings.name).write_text((order.source / "in.txt").read_text())
    if settings.fail:
        raise InputError("It cannot be done.")
    return Outcome(inputs=[order.source / "in.txt"], facts={"copies": 1})


COPY = Job("copy", "Copy", "", CopySettings, "capture", "files", f"{__name__}:copy")


@pytest.fixture
def order(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "in.txt").write_text("abc")
    return Order(tmp_path / "source", tmp_path / "out")


def test_result_records_inputs_settings_and_timings(order):
    execute(COPY, order, CopySettings())
    result = json.loads((order.out / "result.json").read_text())
    assert result["inputs"]["in.txt"].startswith("ba7816bf")
    assert result["settings"] == {"name": "copy.txt", "fail": False}
    assert set(result["timings"]) == {"Copying", "total"}
    assert (result["copies"], result["outputs"]) == (1, ["copy.txt"])


def test_a_used_folder_is_refused_without_overwrite(order):
    execute(COPY, order, CopySettings())
    with pytest.raises(InputError, match="not empty"):
        execute(COPY, order, CopySettings())


def test_overwriting_replaces_the_result_and_keeps_other_files(order):
    execute(COPY, order, CopySettings(name="first.txt"))
    (order.out / "notes.txt").write_text("mine")
    execute(COPY, order, CopySettings(name="second.txt"), overwrite=True)
    assert {path.name for path in order.out.iterdir()} == {"notes.txt", "second.txt", "result.json"}


def test_a_failure_leaves_the_earlier_result_whole(order):
    execute(COPY, order, CopySettings(name="first.txt"))
    with pytest.raises(InputError):
        execute(COPY, order, CopySettings(fail=True), overwrite=True)
    assert {path.name for path in order.out.iterdir()} == {"first.txt", "result.json"}


def test_the_output_may_not_hold_the_input(order):
    with pytest.raises(InputError, match="holds the input"):
        execute(COPY, Order(order.source, order.source.parent), CopySettings(), overwrite=True)


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="Did you mean name"):
        COPY.parse_settings({"nmae": "red"})


def test_overwriting_never_replaces_the_result_of_another_job(order):
    execute(COPY, order, CopySettings())
    with pytest.raises(InputError, match="holds a result of `facetry copy`"):
        execute(replace(COPY, name="other"), order, CopySettings(), overwrite=True)
