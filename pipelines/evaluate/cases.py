"""Finding results, and for each its truth and what it was made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import RESULT_FILE, file_sha256, read_result
from pipelines.evaluate.spec import EVALUATE
from pipelines.reporting.scheme import Case, Scheme

# Folders that mean nothing without the name of the one above.
_SPLITS = ("train", "val", "valid", "test")


def find_results(root: Path) -> list[Path]:
    """One result's folder, or those below a folder of them."""
    _check_exists(root)
    below = sorted(path.parent for path in root.rglob(RESULT_FILE))
    results = [folder for folder in below if read_result(folder)["job"] != EVALUATE.name]
    return [root] if root in below or not results else results


@dataclass(frozen=True)
class Finder:
    scheme: Scheme
    truth: Path
    # What the job ran on, where the user has said.
    source: Path | None
    progress: Progress

    def cases(self, root: Path, results: Sequence[Path]) -> dict[str, Case]:
        """By name, for what `find_results` found in `root`."""
        for path in filter(None, (self.truth, self.source)):
            _check_exists(path)
        if root in results:
            case = self._case(root, self.truth, self.source)
            return {self._name(case): case}
        names = (folder.relative_to(root) for folder in results)
        return {
            name.as_posix(): self._case(
                root / name, self.truth / name, self.source and self.source / name
            )
            for name in names
        }

    def _case(self, result: Path, truth: Path, given: Path | None) -> Case:
        truth = _inner(truth, self.scheme.truth_name)
        if not (name := self.scheme.source_name):
            return Case(result, truth)
        beside = truth.absolute().parent
        source = _inner(given or (truth if (truth / name).is_dir() else beside), name)
        if _is_input(source, result):
            return Case(result, truth, source)
        if given:
            cause = f"This is not the {self.scheme.noun} that {result} was made from."
            raise InputError(cause, file=given)
        if source.name == name:
            self.progress.warn(f"{result} was not made from {source}, so that is not used.")
        return Case(result, truth)

    def _name(self, case: Case) -> str:
        path = (case.source or case.truth).resolve()
        if path.is_file() or path.name in (self.scheme.truth_name, self.scheme.source_name):
            path = path.parent
        return f"{path.parent.name}/{path.name}" if path.name in _SPLITS else path.name


def _check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError("There is no such file or folder.", file=path)


def _inner(folder: Path, name: str) -> Path:
    return folder / name if (folder / name).exists() else folder


def _is_input(source: Path, result: Path) -> bool:
    """A result's first input is its geometry, or else a photo."""
    path, sha256 = next(iter(read_result(result)["inputs"].items()), ("", ""))
    return (source / path).is_file() and file_sha256(source / path) == sha256
