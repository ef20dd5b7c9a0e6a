"""The ways in which a result can depend on the truth that it is scored against."""

from collections.abc import Callable
from dataclasses import dataclass

from pipelines.reporting.methods import is_made_from_labels
from pipelines.reporting.study import Entry


@dataclass(frozen=True)
class Tie:
    holds: Callable[[Entry], object]
    brief: str
    statement: str
    # With places for the cases' names, and for what cases are called.
    consequence: str


TIES = (
    Tie(
        lambda entry: entry.proposed,
        "Proposed some of the truth",
        "The truth began as the proposal of the method being scored.",
        "People tend to leave a proposal's mistakes in, so the scores of {names} may be too high.",
    ),
    Tie(
        lambda entry: entry.result.get("model", {}).get("trained_on"),
        "Trained on these photos",
        "The model was trained on the data being scored.",
        "The scores of {names} do not show how it will do on new {nouns}.",
    ),
    Tie(
        lambda entry: entry.scores.was_given and not is_made_from_labels(entry.result),
        "Given some of the truth",
        "The method was given some of the truth.",
        "Labels that it started from count towards the scores of {names}, which flatters them.",
    ),
    Tie(
        lambda entry: is_made_from_labels(entry.result),
        "Made from labels",
        "A result was made from someone's labels.",
        "The scores of {names} say nothing of any method.",
    ),
)
