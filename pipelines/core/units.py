"""Units of length, and lengths as people type and read them. Keep it light."""

import math
import re
import unicodedata
from typing import Literal

from pipelines.core.errors import InputError

Unit = Literal["m", "cm", "mm", "ft", "in"]
METRES: dict[Unit, float] = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}

_SPELLINGS: dict[Unit, str] = {
    "mm": "mm|millimet(?:re|er)s?",
    "cm": "cm|centimet(?:re|er)s?",
    "m": "m|met(?:re|er)s?",
    "in": "in|inch|inches|\"|''|\N{PRIME}{2}|\N{RIGHT DOUBLE QUOTATION MARK}",
    "ft": "ft|foot|feet|'|\N{PRIME}|\N{RIGHT SINGLE QUOTATION MARK}",
}
_UNIT = "|".join(f"(?P<{unit}>{spellings})" for unit, spellings in _SPELLINGS.items())
_TERM = re.compile(
    r"(?:(?:(?P<whole>\d+)[ -]+)?(?P<above>\d+)[/\N{FRACTION SLASH}](?P<below>[1-9]\d*)"
    r"|(?P<decimal>(?:\d*[.,])?\d+(?:e[-+]?\d+)?))"
    rf" *(?:(?:{_UNIT})(?![a-z])\.?(?: *-(?= *\d))? *|$)"
)
# "1,500 mm" is a metre and a half to some, and a millimetre and a half to others.
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_LONGEST_TEXT = 40


def convert(value: float, source: Unit, target: Unit, power: int = 1) -> float:
    """`power` is 2 for an area, and 3 for a volume."""
    return value * (METRES[source] / METRES[target]) ** power


def parse_length(text: str, unit: Unit) -> float:
    """A positive length in `unit`, from such text as `1.5`, `1,5`, `150 cm` or `4' 11 1/2"`."""
    refusal = InputError(
        f"“{text[:_LONGEST_TEXT]}” is not a length.",
        mend="Give a number above zero, such as 1.5, 1,5 or 150 cm.",
    )
    if len(text) > _LONGEST_TEXT:
        raise refusal
    rest = unicodedata.normalize("NFKC", re.sub("([¼½¾⅛⅜⅝⅞])", r" \1", text)).strip().lower()
    total, last = 0.0, None
    while rest:
        if not (term := _TERM.match(rest)):
            raise refusal
        own = next((name for name in METRES if term[name]), "in" if last == "ft" else unit)
        if last and METRES[own] >= METRES[last]:
            raise refusal
        total += convert(_number(term, own), own, unit)
        rest, last = rest[term.end() :], own
    if not 0 < total < math.inf:
        raise refusal
    return total


def format_length(value: float, unit: Unit, error: float = 0.0, power: int = 1) -> str:
    """Such as "2.41 ± 0.03 m": to the error's first digit or two, or else to four digits."""
    step = error / 3 if error else value / 1000
    decimals = max(0, -math.floor(math.log10(step))) if step > 0 else 0
    spread = f" ± {error:.{decimals}f}" if error else ""
    return f"{value:.{decimals}f}{spread} {unit}{['', '²', '³'][power - 1]}"


def _number(term: re.Match[str], unit: Unit) -> float:
    if not (decimal := term["decimal"]):
        return int(term["whole"] or 0) + int(term["above"]) / int(term["below"])
    if unit == "mm" and _THOUSANDS.fullmatch(decimal):
        whole, fraction = decimal.replace(",", ""), decimal.replace(",", ".")
        raise InputError(
            f"“{decimal} mm” can be read two ways.", mend=f"Write {whole} or {fraction}."
        )
    return float(decimal.replace(",", "."))
