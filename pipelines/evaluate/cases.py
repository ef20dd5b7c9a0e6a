"""Finding each result's truth and capture."""

from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import RESULT_FILE, file_sha256, read_result
from pipelines.evaluate.spec import EVALUATE
from pipelines.reporting.scheme import Case

_TRUTH, _CAPTURE = "truth", "capture"


def find_cases(
    results: Path, truth: Path, capture: Path | None, progress: Progress
) -> dict[str, Case]:
    """Capture's name -> its case, for one result or for a folder of them."""
    for path in filter(None, (results, truth, capture)):
        if not path.exists():
            raise InputError("There is no such file or folder.", file=path)
    below = sorted(path.parent for path in results.rglob(RESULT_FILE))
    if results in below or not below:
        case = _case(results, truth, capture, progress)
        return {_name(case): case}
    cases = {}
    for folder in below:
        if read_result(folder)["job"] != EVALUATE.name:
            name = folder.relative_to(results)
            own_capture = capture and _inner(capture / name, _CAPTURE)
            cases[name.as_posix()] = _case(folder, truth / name, own_capture, progress)
    return cases


def _case(result: Path, truth: Path, capture: Path | None, progress: Progress) -> Case:
    truth = _inner(truth, _TRUTH)
    source = _inner(capture, _CAPTURE) if capture else truth.absolute().parent / _CAPTURE
    if _is_input(source, result):
        return Case(result, truth, source)
    if capture:
        raise InputError(f"This is not the capture that {result} was made from.", file=capture)
    if source.is_dir():
        progress.warn(f"{result} was not made from the capture beside {truth}, so it is not used.")
    return Case(result, truth)


def _inner(folder: Path, name: str) -> Path:
    return folder / name if (folder / name).is_dir() else folder


def _is_input(source: Path, result: Path) -> bool:
    """A result's first input is its geometry, or else a photo."""
    path, sha256 = next(iter(read_result(result)["inputs"].items()), ("", ""))
    return (source / path).is_file() and file_sha256(source / path) == sha256


def _name(case: Case) -> str:
    folder = (case.source or case.truth).resolve()
    return folder.parent.name if folder.name in (_TRUTH, _CAPTURE) else folder.name
