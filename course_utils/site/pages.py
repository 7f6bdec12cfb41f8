"""One lesson as a page of MyST Markdown: the students' cells, with the stored run's outputs."""

import base64
import html
import io
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

from PIL import Image

from ..authoring.launching import Repository
from ..bank import catalog
from ..browser.cells import Json, described, grade_id, keyed, source_of
from ..browser.wording import for_a_page
from ..labs.choices import QuestionBox, forecast, self_test
from ..labs.panel import prose
from ..support import layout
from ..support.layout import CHECK_SUFFIX
from ..work.glossary import GLOSSARY

ASSETS = "_course"
WHOLLY_LIVE = re.compile(r"[01]-.*|.*/22-mock-exam")  # as unit/lesson. These need only numpy
_QUESTION = re.compile(r'course\.(forecast|self_test)\("(.+)"\)')
_MODEL_ANSWER = re.compile(r'course\.model_answer\(".+", "(.+)"\)')
_PRACTICE = re.compile(r"(course\.)?(Drills|recall_cards|mock_exam)\(.*\)")
_SECTION = re.compile(r"^## ", re.MULTILINE)
_PNG = re.compile(r"data:image/png;base64,([\w+/=]+)")
_WHOSE_VERSION = re.compile(r"^✓ \w+: using your version\n", re.MULTILINE)


def raw(markup: str) -> str:
    return f"``````````{{raw}} html\n{markup}\n``````````"


def data_for_script(data: Json) -> str:
    text = json.dumps(data).replace("<", r"\u003c")
    return raw(f'<script type="application/json" id="course-data">{text}</script>')


PAPER = "---\norphan: true\nnosearch: true\n---\n# Mock exam\n\n" + data_for_script({"paper": True})


def runs_in_a_browser(exercise: str) -> bool:
    program = catalog.find("exercises", exercise)[1]
    return program is not None and not any("torch" in line for line in program)


class Page:
    def __init__(
        self,
        lesson: str,
        frames: Path,
        on_site: list[str],
        repository: Repository | None,
        solutions: bool,
    ) -> None:
        self.lesson, self.frames, self.on_site = lesson, frames, on_site
        self.repository, self.solutions = repository, solutions
        self.path = layout.lessons()[lesson]
        self.unit = self.path.parent.name
        self.is_live = bool(WHOLLY_LIVE.fullmatch(f"{self.unit}/{lesson}"))
        self.cells = keyed(json.loads(self.path.read_bytes()))
        executed = json.loads(layout.lessons(layout.SOLUTIONS)[lesson].read_bytes())
        self.executed = {cell["id"]: cell for cell in executed["cells"]}
        self.scripted: list[Json] = []
        self.open_forecast = ""  # whose result is the next output

    def write(self, pages: Path) -> None:
        self.folder = pages / self.unit
        self.folder.mkdir(parents=True, exist_ok=True)
        blocks = [block for key, cell in self.cells.items() for block in self._blocks(key, cell)]
        imports = next(source_of(c) for c in self.cells.values() if c["cell_type"] == "code")
        data = {"notebook": self.lesson, "unit": self.unit, "cells": self.scripted}
        blocks.append(data_for_script(data | {"imports": "" if self.is_live else imports}))
        blocks.insert(1, raw(f'<p class="course-note">{self._note()}</p>'))
        (self.folder / f"{self.lesson}.md").write_text("\n\n".join(blocks), encoding="utf-8")

    def _note(self) -> str:
        if self.is_live:
            return "This page runs its cells for you. You can change any cell, and run it again."
        return f"This page shows a stored run. {self._elsewhere('To run all of it')}"

    def _elsewhere(self, purpose: str) -> str:
        if self.repository is None:
            return f"{purpose}, open the lesson in Jupyter."
        links = self.repository.launch_links(self.unit, self.lesson).items()
        places = " or ".join(f'<a href="{html.escape(to)}">{name}</a>' for name, to in links)
        return f"{purpose}, open the lesson on {places}."

    def _blocks(self, key: str, cell: Json) -> Iterator[str]:
        about, source = described(key, cell), source_of(cell)
        if about["role"] == "text":
            if _SECTION.search(source):  # what follows is no longer about the forecast
                self.open_forecast = ""
            yield self._markdown(cell)
            return
        yield raw(f'<div class="course-cell course-{about["role"]}" data-key="{key}">')
        if asked := _QUESTION.fullmatch(source):
            panel = (forecast if asked[1] == "forecast" else self_test)(asked[2])
            yield raw("".join(map(_question, panel.children if panel else ())))
            self.open_forecast = f"forecast/{asked[2]}" if asked[1] == "forecast" else ""
        elif written := _MODEL_ANSWER.fullmatch(source):
            if self.solutions:
                yield "<details><summary>Write your own answer, then open an example</summary>"
                yield from (source_of(self.executed[written[1]]), "</details>")
        else:
            about["runs"] = self._runs(about)
            self.scripted.append(about)
            yield from self._code(about, cell)
        yield raw("</div>")

    def _runs(self, about: Json) -> bool:
        if about["role"] in ("answer", "check"):
            return self.is_live or runs_in_a_browser(about["key"].removesuffix(CHECK_SUFFIX))
        is_practice = bool(_PRACTICE.fullmatch(about["source"].rpartition("\n")[2]))
        return about["role"] == "code" and (self.is_live or is_practice)

    def _code(self, about: Json, cell: Json) -> Iterator[str]:
        if about["role"] in ("answer", "code"):
            yield f"``````````python\n{about['source']}\n``````````"
        if about["role"] == "answer" and not about["runs"]:
            where = self._elsewhere("This exercise needs PyTorch. To do it")
            yield raw(f'<p class="course-note">{where}</p>')
        shown = "" if grade_id(cell) else self._stored_outputs(cell["id"], about)
        if shown and self.open_forecast:
            about["after"], self.open_forecast = self.open_forecast, ""
        yield raw(f'<div class="course-output">{_PNG.sub(_as_webp, shown)}</div>')

    def _stored_outputs(self, cell_id: str, about: Json) -> str:
        if _PRACTICE.fullmatch(about["source"].rpartition("\n")[2]):
            return '<p class="course-note">This appears when Python has started.</p>'
        outputs = self.executed[cell_id]["outputs"]
        if not (self.frames / cell_id).exists():
            return "".join(map(_output, outputs))
        frames = json.loads((self.frames / cell_id / "about.json").read_bytes())
        about["frames"] = frames | {"folder": f"frames/{self.lesson}/{cell_id}"}
        sizes = [len(control["values"]) for control in frames["controls"]]
        starts = (control["start"] for control in frames["controls"])
        first = sum(start * math.prod(sizes[at + 1 :]) for at, start in enumerate(starts))
        view = (self.frames / cell_id / f"{first}.html").read_text(encoding="utf-8")
        return "".join(map(_output, outputs[:-1])) + f'<div class="course-frame">{view}</div>'

    def _markdown(self, cell: Json) -> str:
        text = for_a_page(source_of(cell)).replace(f"]({GLOSSARY}", "](../cheat-sheet.md")
        for name, bundle in cell.get("attachments", {}).items():
            (self.folder / name).write_bytes(base64.b64decode(bundle["image/png"]))
            text = text.replace(f"attachment:{name}", name)
        return re.sub(r"\[([^\]]+)\]\(([^)\s]+)\.ipynb([^)]*)\)", self._link, text)

    def _link(self, link: re.Match[str]) -> str:
        is_there = Path(link[2]).name in self.on_site
        return f"[{link[1]}]({link[2]}.md{link[3]})" if is_there else link[1]


def _question(box: QuestionBox) -> str:
    """Each choice carries its reply, so the page needs no Python for it."""
    rows = "".join(
        f'<button type="button"><b>{ascii_uppercase[at]}</b> {prose(text)}</button>'
        f"<template>{box.reply_to(at)}</template>"
        for at, text in enumerate(box.choices)
    )
    settings = f'data-question="{box.key}"' + " data-final" * box.one_try
    return (
        f'<fieldset class="course-question" {settings}><legend>{box.asked}</legend>{rows}'
        '<div class="course-reply" aria-live="polite"></div></fieldset>'
    )


def _as_webp(png: re.Match[str]) -> str:
    """The same pixels in about half the bytes, which keeps every page below 1 MB."""
    webp = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png[1]))).save(webp, "WEBP", lossless=True)
    return f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"


def _output(output: Json) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    alt = html.escape(data.get("text/plain", "").removeprefix("Figure: "))
    if "text/html" in data:
        return data["text/html"]
    if "image/svg+xml" in data:
        picture = base64.b64encode(data["image/svg+xml"].encode()).decode()
        return f'<img src="data:image/svg+xml;base64,{picture}" alt="{alt}">'
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{data["image/png"].strip()}" alt="{alt}">'
    text = _WHOSE_VERSION.sub("", "".join(output.get("text", data.get("text/plain", ""))))
    return f"<pre>{html.escape(text.rstrip())}</pre>" if text else ""
