"""The training loop: learn, record, check and save, until the budget is spent."""

import hashlib
import math
import pkgutil
import time
import zlib
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime
from statistics import fmean

import torch

from pipelines.core.card import LARGEST_FIGURE, Card, Point, read_card
from pipelines.core.errors import InputError
from pipelines.networks.device import choose_device
from pipelines.networks.training import saving
from pipelines.networks.training.checks import predict_some, sample_sheet
from pipelines.networks.training.data import TrainingData
from pipelines.networks.training.feed import Feed
from pipelines.networks.training.learner import Learner
from pipelines.networks.training.lineage import inherit, lineage_of
from pipelines.networks.training.order import TrainingOrder
from pipelines.networks.training.recipe import Recipe

CHECKPOINT_SECONDS = 30.0
_LOSS_POINTS = 200
_CHECKS = 10
# A check takes as many validation photos as fit in this share of a time budget, up to the most.
_CHECK_SHARE = 0.015
_MOST_CHECKED = 64
# Without validation captures, this many training photos show what the network predicts.
_SHOWN_INSTEAD = 4
# Half precision overflows now and then, and those steps are skipped. So many in a row do not pass.
_MOST_OVERFLOWS = 20


def train(order: TrainingOrder, data: TrainingData) -> Card:
    with order.progress.stage("Building the network"):
        torch.manual_seed(order.settings.seed)
        recipe = pkgutil.resolve_name(order.trainer.recipe)(order.settings, data.classes)
        loop = _Loop(order, data, recipe)
    small = order.trainer.small.items()
    if (
        recipe.device.type == "cpu"
        and small
        and all(dict(order.settings)[n] != v for n, v in small)
    ):
        order.progress.warn("This network is slow to train on a CPU. Try the small one (--small).")
    try:
        with order.progress.stage("Training"):
            loop.run()
    except torch.OutOfMemoryError as error:
        raise InputError(
            "The device ran out of memory.", mend="Lower the batch size or the picture size."
        ) from error
    with order.progress.stage("Saving the model"):
        card = loop.card()
        saving.save_model(order.out, recipe, card)
    order.checkpoint.unlink(missing_ok=True)
    return card


class _Loop:
    def __init__(self, order: TrainingOrder, data: TrainingData, recipe: Recipe) -> None:
        self.order, self.settings, self.data, self.recipe = order, order.settings, data, recipe
        recipe.network.to(choose_device())
        self.lineage = lineage_of(order.earlier) if order.earlier else []
        self.learner, self.feed = Learner(recipe), Feed(recipe, data.training)
        self.state = self._resume_or_start()
        self._losses: dict[str, list[float]] = defaultdict(list)
        self._overflows = 0

    @property
    def done(self) -> float:
        if self.settings.steps:
            return self.state.step / self.settings.steps
        # The last check comes after the last step, and is within the budget too.
        return min(1.0, self.state.seconds / (60 * self.settings.minutes * (1 - _CHECK_SHARE)))

    def run(self) -> None:
        state, start = self.state, time.monotonic() - self.state.seconds
        saved = state.seconds
        with closing(self.feed.batches(state.step)) as batches:
            while (before := self.done) < 1:
                torch.manual_seed(zlib.crc32(f"{self.settings.seed} {state.step}".encode()))
                self._keep(self.learner.learn(next(batches), before))
                state.step, state.seconds = state.step + 1, time.monotonic() - start
                phase = self.learner.phase_at(before)[0].title
                if _passes_mark(before, self.done, _LOSS_POINTS):
                    self._record_losses(phase)
                if _passes_mark(before, self.done, _CHECKS):
                    self._check(phase)
                if state.seconds - saved >= CHECKPOINT_SECONDS and self.done < 1:
                    network, optimisers = self.recipe.network, self.learner.optimisers
                    saving.save_checkpoint(self.order.checkpoint, network, optimisers, state)
                    saved = state.seconds
                self.order.progress.advance(self.done, 1)

    def card(self) -> Card:
        order, state = self.order, self.state
        return Card(
            name=order.name,
            job=order.job.name,
            method=order.trainer.method,
            created=datetime.now(UTC).replace(microsecond=0),
            classes=self.recipe.classes,
            settings=self.settings.model_dump(mode="json"),
            started_from=state.started_from,
            lineage=self.lineage,
            data=self.data.captures,
            steps=state.step,
            seconds=round(state.seconds, 1),
            device=self.recipe.device.type,
            scores=state.curves.checks[-1].values if state.curves.checks else {},
            scored_photos=state.scored_photos if state.curves.checks else 0,
            curves=state.curves,
        )

    def _resume_or_start(self) -> saving.State:
        order = self.order
        asked = f"{order.trainer.recipe} {self.settings.model_dump_json()} {self.data.fingerprint}"
        asked += "".join(ancestor.sha256 for ancestor in self.lineage)
        fingerprint = hashlib.sha256(asked.encode()).hexdigest()
        state = saving.read_state(order.checkpoint)
        if state and state.fingerprint == fingerprint:
            saving.load_checkpoint(order.checkpoint, self.recipe.network, self.learner.optimisers)
            order.progress.log(f"Resuming from step {state.step:,}.")
            order.watcher.show_curves(state.curves)
            return state
        if state:
            raise InputError(
                "This holds an unfinished training of other data or settings.",
                file=order.checkpoint,
                mend="Give those again to finish it, or delete this file to start afresh.",
            )
        return saving.State(fingerprint=fingerprint, started_from=self._start())

    def _start(self) -> dict[str, str]:
        """Set the first weights. Returns the pretrained ones that they go back to."""
        if earlier := self.order.earlier:
            inherit(self.recipe, earlier)
            return read_card(earlier).started_from
        self.recipe.study(self.data.training)
        return self.recipe.start(self.order.progress)

    def _keep(self, losses: dict[str, float]) -> None:
        if all(abs(loss) < LARGEST_FIGURE for loss in losses.values()):
            self._overflows = 0
            for name, loss in losses.items():
                self._losses[name].append(loss)
            return
        self._overflows += 1
        weights = self.recipe.network.state_dict().values()
        if self._overflows > _MOST_OVERFLOWS or not all(w.isfinite().all() for w in weights):
            self.order.checkpoint.unlink(missing_ok=True)
            raise InputError(
                f"The training diverged at step {self.state.step + 1:,}.",
                mend="Lower the learning rate.",
            )

    def _record_losses(self, phase: str) -> None:
        if means := {name: fmean(losses) for name, losses in self._losses.items()}:
            self._losses.clear()
            self.state.curves.losses.append(self._point(phase, means))
            self.order.watcher.show_curves(self.state.curves)

    def _check(self, phase: str) -> None:
        """Every check takes the photos that the first had time for, so that they compare."""
        state, data = self.state, self.data
        examples = data.validation[:_MOST_CHECKED] or data.training[:_SHOWN_INSTEAD]
        is_hurried = not (state.scored_photos or self.settings.steps)
        seconds = _CHECK_SHARE * 60 * self.settings.minutes if is_hurried else math.inf
        examples = examples[: state.scored_photos or None]
        samples, predicted = predict_some(self.recipe, self.feed, examples, seconds)
        state.scored_photos = len(samples)
        self.order.watcher.show_samples(state.step, sample_sheet(samples, predicted))
        truths = [sample.labels for sample in samples]
        scores = self.recipe.score(predicted, truths) if data.validation else {}
        if scores := {name: score for name, score in scores.items() if not math.isnan(score)}:
            state.curves.checks.append(self._point(phase, scores))
            self.order.watcher.show_curves(state.curves)
        recent = [sum(point.values.values()) for point in state.curves.losses[-5:]]
        figures = ({"loss": fmean(recent)} if recent else {}) | scores
        told = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        self.order.progress.log(f"Step {state.step:,}: {told}")

    def _point(self, phase: str, values: dict[str, float]) -> Point:
        values = {name: round(value, 5) for name, value in values.items()}
        state = self.state
        return Point(step=state.step, seconds=round(state.seconds, 1), phase=phase, values=values)


def _passes_mark(before: float, after: float, marks: int) -> bool:
    """Whether a step passes one of `marks` evenly spaced shares, of which the last is 1."""
    return int(before * marks) < int(after * marks)
