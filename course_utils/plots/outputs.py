"""What a model wrote: captions beside their scene, and molecules."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.image import imread

from ..models.tasks.captions import OBJECTS, Captions
from ..models.tokens import END
from .colours import CORRECT, ERROR, FAINT, INK
from .style import Picture, new_picture

PAINT = {"red": "#D62728", "blue": "#1F5FD0", "green": "#2CA02C", "yellow": "#F2C500"}
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "star": "*"}


def captioned_scene(task: Captions, source: Any, captions: Mapping[str, list[int]]) -> Picture:
    """One scene, and each named caption with what is wrong in it."""
    objects = task.objects(source.tolist())
    faults = {
        name: _in_words(task.faults(source.tolist(), output), END in output)
        for name, output in captions.items()
    }
    right = sum(not found for found in faults.values())
    picture, (scene, page) = new_picture(
        f"Of the {len(captions)} captions below, {right} {'is' if right == 1 else 'are'} right",
        f"The scene contains: {', '.join(objects)}. "
        + " ".join(f"{name}: {found or 'right'}." for name, found in faults.items()),
        (8.4, 0.5 + 1.15 * max(len(captions), 2)),
        ncols=2,
        width_ratios=[1, 2.6],
    )
    _draw_scene(scene, task.source_vocabulary.decode(source.tolist()))
    page.set(ylim=(len(captions), 0))
    page.axis("off")
    for row, (name, output) in enumerate(captions.items()):
        words = " and ".join(task.phrases(output)) + ("" if END in output else " …")
        verdict = f"✗ {faults[name]}" if faults[name] else "✓ right"
        page.text(0, row, name, va="top", fontweight="bold", fontsize=9.5)
        page.text(0, row + 0.18, verdict, va="top", color=ERROR if faults[name] else CORRECT)
        page.text(0, row + 0.38, textwrap.fill(words, 82), va="top", fontsize=9.5)
    return picture


def molecule_gallery(strings: Sequence[str]) -> Picture:
    """Up to eight valid SMILES strings, drawn by rdkit."""
    from rdkit import Chem
    from rdkit.Chem.Draw import rdMolDraw2D

    strings = strings[:8]
    picture, grid = new_picture(
        "Valid strings describe molecules that can be drawn",
        f"Drawings of {', '.join(strings)}.",
        (8.4, 3.9),
        nrows=2,
        ncols=4,
    )
    for axes in grid.flat:
        axes.axis("off")
    for axes, smiles in zip(grid.flat, strings, strict=False):
        canvas = rdMolDraw2D.MolDraw2DCairo(400, 280)
        canvas.drawOptions().fixedBondLength = 40
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, Chem.MolFromSmiles(smiles))
        canvas.FinishDrawing()
        axes.imshow(imread(io.BytesIO(canvas.GetDrawingText())))
        axes.set_title("\n".join(textwrap.wrap(smiles, 26)), fontsize=7.5, family="monospace")
    return picture


def broken_molecules(strings: Sequence[str], one_of_each: bool = False) -> Picture:
    """Invalid SMILES strings, each marked where no ending could save it any more.

    `one_of_each` keeps only the shortest string with each kind of fault. It leaves out mere
    faults of spelling, such as `C()`, which break none of the rules in lesson 11.
    """
    from ..models.tasks.molecules import MISSPELT, fault, point_of_no_return, split

    marks = [(split(s), point_of_no_return(split(s))) for s in strings]
    broken = [(symbols, index) for symbols, index in marks if index is not None]
    if one_of_each:
        longest_first = sorted((b for b in broken if "<" not in b[0]), key=lambda b: -len(b[0]))
        shortest = {fault(*each): each for each in longest_first}
        broken = [shortest[kind] for kind in sorted(shortest) if kind != MISSPELT]
    picture, axes = new_picture(
        "Before the boxed symbol, each string could still become a valid molecule",
        " ".join(f"{''.join(s)} is lost at symbol {i + 1}: {fault(s, i)}." for s, i in broken),
        (8.4, 0.6 + 0.5 * len(broken)),
    )
    width = max([50, *(len("".join(symbols)) + 7 for symbols, _ in broken)])
    axes.set(xlim=(-1, width), ylim=(max(len(broken), 1) - 0.2, -0.5))
    axes.axis("off")
    box = {"boxstyle": "square,pad=0.08", "facecolor": ERROR, "linewidth": 0}
    for row, (symbols, index) in enumerate(broken):
        column = 0
        for place, symbol in enumerate([*symbols, "<end>"]):
            colour = INK if place < index else FAINT
            style = {"color": "white", "bbox": box} if place == index else {"color": colour}
            axes.text(column, row, symbol, family="monospace", fontsize=11, **style)
            column += len(symbol)
        axes.text(0, row + 0.38, f"✗ {fault(symbols, index)}", color=ERROR, fontsize=9)
    return picture


def _draw_scene(axes: Axes, cells: list[str]) -> None:
    for place, cell in enumerate(cells):
        if cell in OBJECTS:
            colour, shape = cell.split()
            x, y = place % 3, place // 3
            axes.plot(x, y - 0.1, MARKERS[shape], color=PAINT[colour], markersize=26, mec=INK)
            axes.text(x, y + 0.38, colour, ha="center", fontsize=8)
    axes.set(xlim=(-0.5, 2.5), ylim=(2.55, -0.5), xticks=[], yticks=[], aspect=1, anchor="N")
    axes.spines[:].set(visible=True, color=FAINT)


def _in_words(counts: dict[str, int], ends: bool) -> str:
    found = [
        f"{count} {name.replace('invented', 'hallucinated')}"
        for name, count in counts.items()
        if count
    ]
    return ", ".join(found if ends else ["never ends", *found])
