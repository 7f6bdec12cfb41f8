"""The pages' templates, and how a person's words become harmless HTML."""

import html
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import jinja2
import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ...support.markup import with_code
from ..text import number

_LONGEST_FORMULA = 2_000


class _Renderer(mistune.HTMLRenderer):
    """It escapes HTML and drops harmful links. A picture would tell its host who read the page."""

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(text or "a picture", url, title)

    def inline_math(self, text: str, **_: Any) -> str:
        return _as_mathml(text, "inline")

    def block_math(self, text: str, **_: Any) -> str:
        return _as_mathml(text, "block")


def _as_mathml(tex: str, display: str) -> str:
    """A browser shows MathML with no script. A formula that cannot be read stays as typed."""
    try:
        math = convert_to_element(tex[:_LONGEST_FORMULA], display=display)
    except Exception:  # latex2mathml has a class of its own for each kind of fault
        return f"<code>{html.escape(tex)}</code>"
    for element in math.iter():
        element.text = html.unescape(element.text or "")  # it holds its symbols as entities
        for attribute in ("href", "style", "class"):
            element.attrib.pop(attribute, None)
        if element.tag == "mi" and len(element.text) > 1:  # such as log, which needs a space after
            element.set("style", "margin-right: .17em")
    return ElementTree.tostring(math, encoding="unicode")


_markdown = mistune.create_markdown(
    hard_wrap=True, renderer=_Renderer(escape=True), plugins=["math"]
)
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["number"] = number
TEMPLATES.filters["markdown"] = lambda text: Markup(_markdown(text))
TEMPLATES.filters["prose"] = lambda text: Markup(with_code(text))
