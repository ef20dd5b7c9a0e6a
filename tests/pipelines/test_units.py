from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.core.errors import InputError
from pipelines.core.units import METRES, convert, format_length, parse_length


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("1.5", 1.5),
        (" 1,994 ", 1.994),
        (",5", 0.5),
        ("150cm", 1.5),
        ("21,5 CM", 0.215),
        ("1500\N{NO-BREAK SPACE}mm", 1.5),
        ("2 metres", 2),
        ("1 m 20 cm", 1.2),
        ("5 ft 3 in.", 1.6002),
        ("5'-3\"", 1.6002),
        ("5' 3''", 1.6002),
        ("5'3", 1.6002),
        ("8 1/2 in", 0.2159),
        ("8½\N{DOUBLE PRIME}", 0.2159),
    ],
)
def test_lengths_are_read_as_people_type_them(text, metres):
    assert parse_length(text, "m") == pytest.approx(metres)


@pytest.mark.parametrize(
    "text", ["", "0", "-2", "nan", "1e999", "1,2,3", "1 500", "3 yd", "1/0", "1,500 mm", "1 m 20"]
)
def test_what_is_no_length_or_has_two_readings_is_refused(text):
    with pytest.raises(InputError):
        parse_length(text, "m")


@given(st.text("0123456789.,/ -'\"emftinc½"))
def test_any_text_is_a_positive_length_or_a_refusal(text):
    with suppress(InputError):
        assert parse_length(text, "cm") > 0


@given(st.floats(1e-3, 1e4), st.sampled_from(list(METRES)), st.sampled_from(list(METRES)))
def test_a_written_length_reads_back_in_any_unit(value, source, target):
    read = parse_length(format_length(value, source), target)
    assert read == pytest.approx(convert(value, source, target), rel=1e-3)


def test_a_length_is_written_no_finer_than_its_error():
    assert format_length(2.41372, "m", 0.034) == "2.41 ± 0.03 m"
    assert format_length(2.41372, "m", 0.0121) == "2.414 ± 0.012 m"
    assert format_length(2413.72, "cm", 34, power=2) == "2414 ± 34 cm²"
