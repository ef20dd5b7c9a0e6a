"""What a comparison finds. Keep this module light: the web application's API imports it."""

from typing import Literal

from pydantic import BaseModel, Field


class Agreement(BaseModel):
    """Scores by count; for photos, their means. Null is a ratio of nothing to nothing."""

    iou: float | None
    precision: float | None
    recall: float | None
    accuracy: float | None
    macro_f1: float | None
    mean_iou: float | None
    counts: dict[str, int] = Field(description="Correct, missed, excess and so on.")
    confusion: list[list[int]] = Field(description="A row for each true class.")


class Mistake(BaseModel):
    """A connected piece in which one class was taken for another."""

    match: Literal["missed", "excess", "wrong_class"]
    given: int
    true: int
    share: float = Field(description="Its area, as a share of all that either side labels there.")
    spot: list[float] = Field(
        description="x, y and z in the model's coordinates, or x and y in a photo's stored pixels."
    )
    radius: float = Field(description="How far it reaches from the spot, in the same units.")


class PhotoMistake(Mistake):
    photo: str
    upright: list[float] = Field(
        description="The spot as shares of the upright photo's width and height, and the radius as "
        "a share of its longer side."
    )


class PhotoScore(BaseModel):
    name: str
    iou: float | None


class Findings(BaseModel):
    classes: list[str] = Field(description="Names by value.")
    surface: Agreement | None = Field(description="Null unless both sides label the model.")
    surface_mistakes: list[Mistake] = Field(description="The largest first.")
    photos: Agreement | None = Field(description="Null unless both sides label some photo.")
    photo_scores: list[PhotoScore] = Field(description="The worst first.")
    photo_mistakes: list[PhotoMistake] = Field(description="The largest first.")
