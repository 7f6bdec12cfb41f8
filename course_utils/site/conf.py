"""Sphinx's configuration for `course site`."""

import re
from typing import Any

project = html_title = "Teacher forcing"
extensions = ["myst_parser"]
html_theme = "furo"
html_show_copyright = False
html_copy_source = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
myst_heading_slug_func = "course_utils.site.conf.jupyter_anchor"
# Browsers draw MathML themselves, so the formulas need no script from another host.
html_math_renderer = "mathml"


def jupyter_anchor(heading: str) -> str:
    return heading.replace(" ", "-")


def to_mathml(latex: str, display: str = "inline") -> str:
    r"""latex2mathml makes a variable of \log, and browsers set variables with no space between."""
    from latex2mathml.converter import convert

    def spaced(found: re.Match[str]) -> str:
        after = "0" if found[2] else "0.1667em"  # as in TeX, a bracket follows at once
        return f'<mo lspace="0.1667em" rspace="{after}">{found[1]}</mo>'

    function = r"<m[io]>\\?([a-z]{2,})</m[io]>(?=(<mo[^>]*>&#x00028;)?)"
    return re.sub(function, spaced, convert(latex, display=display))


def _write_math(translator: Any, node: Any) -> None:
    from docutils import nodes

    display = "block" if isinstance(node, nodes.math_block) else "inline"
    translator.body.append(to_mathml(node.astext(), display))
    raise nodes.SkipNode


def _add_script(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """By hand, because Sphinx would look for these files in its own `_static`."""
    start, edition = context["pathto"]("_course/page", 1), context["edition"]
    context["metatags"] = context.get("metatags", "") + (
        f'<link rel="icon" href="data:,"><link rel="stylesheet" href="{start}.css?{edition}">'
        f'<script type="module" src="{start}.js?{edition}"></script>'
    )


def setup(app: Any) -> None:
    app.connect("html-page-context", _add_script)
    app.add_html_math_renderer("mathml", (_write_math, None), (_write_math, None))
