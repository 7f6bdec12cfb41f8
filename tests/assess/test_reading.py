"""Numbers and choices, as people write them."""

import pytest

from course_utils.assess import Wrong
from course_utils.assess.reading import read_choice, read_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(".899", 0.899), ("0,899", 0.899), ("9/10", 0.9), ("70%", 0.7), ("1e-4", 1e-4)],
        *[(" 70\u00a0% ", 0.7), ("−1,5", -1.5), ("1E-4", 1e-4), ("9 / 10", 0.9), ("50.", 50)],
        *[("“0.706”", 0.706), ("[0.5]", 0.5), ([0.5], 0.5), ("1,000.5", 1000.5)],
    ],
)
def test_typed_forms(text, value):
    assert read_number(text).value == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    ["", "1+1", "print(1)", "nan", "1/0", "1e999", "1,00.5", "1 2", "10²", "9" * 99],
)
def test_anything_else_gets_a_sentence(text):
    with pytest.raises(Wrong, match=r"^(Th|Give).*\.$"):
        read_number(text)


@pytest.mark.parametrize(("value", "kind"), [([1, 2], "a list of 2"), (True, "`True` or `False`")])
def test_a_value_that_is_no_number_is_named(value, kind):
    with pytest.raises(Wrong, match=rf"^Your answer is {kind}.*\.$"):
        read_number(value)


@pytest.mark.parametrize("text", ["oak", " Oak ", "'oak'", "“OAK”.", ["oak"]])
def test_case_spaces_and_quotes_do_not_change_a_choice(text):
    assert read_choice(text, ["elm", "oak"]).value == "oak"


@pytest.mark.parametrize("text", ["o", "oak or elm", ["oak", "elm"], 2, None])
def test_what_is_no_one_choice_is_told_the_choices(text):
    with pytest.raises(Wrong, match="one of elm, oak"):
        read_choice(text, ["elm", "oak"])
