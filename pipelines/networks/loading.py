"""Getting the segmenter only when a job needs it, and while the job does other work."""

import pkgutil
from concurrent.futures import Future, ThreadPoolExecutor

from pipelines.core.progress import Progress
from pipelines.networks.prompts import Segmenter
from pipelines.networks.weights import Weights, find_weights

SAM = "facebook/sam2.1-hiera-tiny"


class Network:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        # Name -> revision, once the network has been asked for.
        self.weights: dict[str, str] = {}
        self._loading: Future[Segmenter] | None = None

    def prepare(self) -> Future[Segmenter]:
        """Start loading in the background; importing torch alone takes seconds."""
        if self._loading is None:
            weights = find_weights(SAM, self.progress)
            self.weights[SAM] = weights.revision
            loader = ThreadPoolExecutor(1)
            self._loading = loader.submit(_load, weights)
            loader.shutdown(wait=False)
        return self._loading

    def segmenter(self) -> Segmenter:
        loading = self.prepare()
        with self.progress.stage("Loading the network"):
            return loading.result()


def _load(weights: Weights) -> Segmenter:
    # By name, so that whoever imports this module stays free of torch.
    return pkgutil.resolve_name("pipelines.networks.sam:load_sam")(weights)
