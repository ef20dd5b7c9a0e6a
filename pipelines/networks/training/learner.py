"""One step of learning, at the precision that suits the device."""

import math
from bisect import bisect_right
from itertools import accumulate

import torch
from torch.utils._pytree import tree_map_only

from pipelines.networks.device import choose_precision
from pipelines.networks.training.recipe import Batch, Phase, Recipe, Update


class Learner:
    def __init__(self, recipe: Recipe) -> None:
        self._network, self._device = recipe.network, recipe.device
        self._phases = [phase for phase in recipe.phases() if phase.share > 0]
        self._starts = [0.0, *accumulate(phase.share for phase in self._phases)]
        updates = [update for phase in self._phases for update in phase.updates]
        self.optimisers = list(dict.fromkeys(update.optimiser for update in updates))
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["initial_lr"] = group["lr"]
        self._precision = choose_precision(self._device)
        self._is_mixed = self._precision != torch.float32
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._is_mixed)
        self._phase: Phase | None = None

    def phase_at(self, done: float) -> tuple[Phase, float]:
        """How much of the training is done -> its phase, and how much of that is done."""
        place = done * self._starts[-1]
        index = min(bisect_right(self._starts, place), len(self._phases)) - 1
        phase = self._phases[index]
        return phase, min(1.0, (place - self._starts[index]) / phase.share)

    def learn(self, batch: Batch, done: float) -> dict[str, float]:
        """Make the updates that are due when `done` of the training is over; return the losses."""
        phase, within = self.phase_at(done)
        if phase is not self._phase or not self._network.training:
            self._enter(phase)
        batch = tree_map_only(torch.Tensor, lambda tensor: tensor.to(self._device), batch)
        losses: dict[str, float] = {}
        for update in phase.updates:
            losses |= self._update(update, batch, phase.rate(within))
        self._scaler.update()
        return losses

    def _enter(self, phase: Phase) -> None:
        self._phase = phase
        self._network.train().requires_grad_(True)
        for module in phase.frozen:
            module.eval().requires_grad_(False)

    def _update(self, update: Update, batch: Batch, rate: float) -> dict[str, float]:
        optimiser = update.optimiser
        for group in optimiser.param_groups:
            group["lr"] = rate * group["initial_lr"]
        optimiser.zero_grad()
        with torch.autocast(self._device.type, self._precision, enabled=self._is_mixed):
            losses = update.losses(batch)
        self._scaler.scale(torch.stack(list(losses.values())).sum()).backward()
        if math.isfinite(update.largest_gradient):
            self._scaler.unscale_(optimiser)
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            torch.nn.utils.clip_grad_norm_(weights, update.largest_gradient)
        self._scaler.step(optimiser)
        return {name: loss.item() for name, loss in losses.items()}
