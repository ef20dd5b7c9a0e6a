import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test data, which is kept outside the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FACETRY_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip(f"No test data in {folder}; set FACETRY_TEST_DATA.")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps tests out of the user's cache of embeddings, in child processes too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACETRY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def amphora(tmp_path_factory):
    """The sample: `capture/` and `truth/`. Copy it before changing it."""
    from pipelines.core.progress import Progress
    from pipelines.samples.demo import write_demo

    folder = tmp_path_factory.mktemp("amphora")
    write_demo(folder, Progress())
    return folder


@pytest.fixture(scope="session")
def masked_vase(tmp_path_factory):
    """A small capture with its masks, so that it can be isolated without a network."""
    from pipelines.samples.generate import write_sample
    from pipelines.samples.options import Size

    folder = tmp_path_factory.mktemp("small")
    write_sample(folder, "handles", 0, Size(photos=8, photo_side=320, faces=12_000))
    (folder / "truth" / "masks").rename(folder / "capture" / "masks")
    return (folder / "capture").rename(folder / "vase")
