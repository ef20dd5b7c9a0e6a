"""Finding pretrained weights: in the user's folder, in the local cache, or by download."""

import io
import os
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256

FILES = ("config.json", "model.safetensors")


@dataclass(frozen=True)
class Weights:
    name: str
    folder: Path
    # The hub's commit, or the hash of the file in the user's own folder.
    revision: str


def find_weights(name: str, progress: Progress) -> Weights:
    """The weights of the hub model `name`. Only a first use touches the network."""
    if named := os.environ.get("FACETRY_WEIGHTS"):
        return _in_folder(name, Path(named).expanduser())
    cached = [try_to_load_from_cache(name, file) for file in FILES]
    paths = [path for path in cached if isinstance(path, str)]
    if len(paths) < len(FILES):
        with progress.stage("Downloading the network (first run only)"):
            paths = _download(name, progress)
    folder = Path(paths[-1]).parent
    return Weights(name, folder, folder.name)


def _in_folder(name: str, root: Path) -> Weights:
    # Never the root itself, whose files could be another network's.
    for folder in (root / name, root / Path(name).name):
        if all((folder / file).is_file() for file in FILES):
            return Weights(name, folder, f"sha256:{file_sha256(folder / FILES[-1])}")
    raise InputError(
        "FACETRY_WEIGHTS names this folder, but the network's weights are not in it.",
        file=root,
        mend=f"Put {' and '.join(FILES)} from https://huggingface.co/{name} in a folder "
        f"{Path(name).name} there.",
    )


def _download(name: str, progress: Progress) -> list[str]:
    class Bar(tqdm):
        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def display(self, *_: object, **__: object) -> None:
            progress.advance(self.n, self.total or 0)

    try:
        return [hf_hub_download(name, file, tqdm_class=Bar) for file in FILES]
    except OSError as error:
        raise InputError(
            f"The network's weights could not be downloaded ({type(error).__name__}).",
            mend=f"Connect to the internet once, or copy {' and '.join(FILES)} from "
            f"https://huggingface.co/{name} into a folder {Path(name).name}, and name the folder "
            "around it in FACETRY_WEIGHTS.",
        ) from error
