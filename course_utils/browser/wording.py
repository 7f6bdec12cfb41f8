"""The lessons and the checks give directions for Jupyter. A page of the site needs other ones."""

import re

REWORDED = {
    r"Click the grey cell below .*? to bottom\.": "",
    r"Then run the cell and the check below it\.": "Then press *Check*.",
    r"Run the next cell, and click your guess\.": "Click your guess.",
    r"If you see no slider, .*?Selected Cell\*\*\.": "",
    r"Save your notebooks with .*?you have finished\.": (
        "This browser keeps your work as you type. *Download my work*, at the top of the page, "
        "gives you a copy of it."
    ),
    r"Save your work\. When you come back, .*?Selected Cell\*\.": "This browser keeps your work.",
    r"Run the two cells below, and press the button to": "Press the button below to",
    r"\*\*Save the exam notebook\*\*, and press": "Press",
    r"Run the cell, save, and press": "Run the cell, and press",
    r" The folder `mock-keys` holds .*?exam notebook\.": "",
    r"Run the cell below, and press its button": "Press the button below",
    r"above, run that cell, then this one\.": "with your answer, and press Check.",
    r"Choose Run ▸ Run All Cells, save the notebook, and": "Press Check under each of them, and",
    r"run all the cells, save, and": "press Check under it, and",
}


def for_a_page(text: str) -> str:
    for directions, reworded in REWORDED.items():
        text = pattern(directions).sub(reworded, text)
    return text


def pattern(directions: str) -> re.Pattern[str]:
    """A line of Markdown may break at any space."""
    return re.compile(directions.replace(" ", r"\s+"), re.DOTALL)
