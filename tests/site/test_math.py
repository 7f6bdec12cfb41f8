import re

import pytest

from course_utils.site.conf import to_mathml


@pytest.mark.parametrize(
    ("latex", "spaced"),
    [
        (r"4\log 10", "4 log 10"),
        (r"-\log p", "&#x02212; log p"),
        (r"2\exp(L)", "2 exp&#x00028;L&#x00029;"),
        (r"\arg\max y", " arg  max y"),
        (r"ab\text{own}", "abown"),
    ],
)
def test_a_function_stands_apart_from_its_neighbours(latex, spaced):
    markup = to_mathml(latex)
    markup = re.sub(r'<mo lspace="0\.\d+em" rspace="0\.\d+em">(\w+)', r" \1 ", markup)
    markup = re.sub(r'<mo lspace="0\.\d+em" rspace="0">', " ", markup)
    assert re.sub("<[^>]+>", "", markup) == spaced
