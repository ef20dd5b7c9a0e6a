"""Batches for the loop, made ahead on other threads."""

import os
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

import numpy as np

from pipelines.networks.training.data import Example, Sample
from pipelines.networks.training.recipe import Batch, Recipe

_THREADS = min(os.cpu_count() or 1, 8)
# Decoded photos are kept up to this size in all. Each is wanted as often as any other, so
# the first stay.
_MOST_BYTES = 4 << 30
# Keeps these streams of random numbers apart.
_ORDER, _VARIATION = range(2)


class Feed:
    """A step's batch depends on the seed and the step alone, so a resumed training is the same."""

    def __init__(self, recipe: Recipe, examples: Sequence[Example]) -> None:
        self._recipe, self._examples = recipe, examples
        self._kept: dict[Example, Sample] = {}
        self._room = _MOST_BYTES

    def batches(self, first_step: int) -> Generator[Batch, None, None]:
        with ThreadPoolExecutor(_THREADS) as pool:
            ahead: deque[Future[Batch]] = deque()
            for step in count(first_step):
                ahead.append(pool.submit(self._batch, step))
                if len(ahead) > _THREADS:
                    yield ahead.popleft().result()

    def sample(self, example: Example) -> Sample:
        if sample := self._kept.get(example):
            return sample
        sample = self._recipe.prepare(example.read(self._recipe.settings.picture_size))
        if self._room > 0 and self._kept.setdefault(example, sample) is sample:
            layers = (sample.picture, sample.labels.classes, sample.labels.instances)
            self._room -= sum(layer.nbytes for layer in layers if layer is not None)
        return sample

    def _batch(self, step: int) -> Batch:
        size, seed = self._recipe.settings.batch_size, self._recipe.settings.seed
        samples = []
        for turn in range(step * size, (step + 1) * size):
            epoch, place = divmod(turn, len(self._examples))
            order = np.random.default_rng([seed, _ORDER, epoch]).permutation(len(self._examples))
            samples.append(self.sample(self._examples[order[place]]))
        return self._recipe.batch(samples, np.random.default_rng([seed, _VARIATION, step]))
