"""`course build`: make everything else from the lessons' sources."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from ..bank import catalog
from ..lessons.built import built_folder, built_from, is_built
from ..lessons.source import read_source, read_specs, write_source
from ..lessons.specs import kind_of
from ..support import layout
from ..support.files import write_file
from ..support.layout import CourseError
from ..work.glossary import GLOSSARY, stamped_glossary
from ..work.stamps import fingerprint, is_edited, stamped
from .banks import try_banks
from .exercises import try_exercises
from .notebooks import execute, release
from .slides import build_slides
from .syllabus import with_syllabus
from .times import write_times


def build(names: Sequence[str] = (), check: bool = False, root: Path = layout.ROOT) -> list[str]:
    """Run the named lessons or units again, or else whatever is stale. Returns what was stale."""
    layout.require_solutions("build", root / "solutions")
    sources = _chosen(names, root)
    before = {source: staleness(source) for source in sources}
    for source in () if check else sources:
        _carry_back_edits(source)
    old_times = write_times(root, check)
    reasons = {source: before[source] or staleness(source) for source in sources}
    stale = [f"{source.stem}: {reason}" for source, reason in reasons.items() if reason]
    stale += [f"{path.name}: a time in it is out of date" for path in old_times]
    unbuilt = [source for source in sources if not is_built(source, root)]
    stale += [f"{each.stem}: its checks are not built" for each in unbuilt if not reasons[each]]
    due = [each for each in sources if not check and (names or reasons[each] or each in unbuilt)]
    if due:
        _build_checks(due, root)
    for source in due:
        print(f"Running {source.stem}", flush=True)
        execute(source)
    if not check:
        try_banks(root)
        for source in sources:
            build_slides(source, root / "slides" / source.stem)
    stale += _remove_strays(root, check)
    # A lesson links to the next, so a new one changes its neighbour's release too.
    everything = list(layout.lessons(root / "solutions", ".py").values())
    stale += _release_all(sources if check else everything, root, check)
    return stale + _copy_glossary(root, check) + _update_readme(root, check)


def _build_checks(sources: list[Path], root: Path) -> None:
    """Nothing goes into the package unless every exercise has been tried."""
    _require_unique_names(root)
    for source in sources:
        try_exercises(read_specs(source))
    for source, built in [(source, built_from(source)) for source in sources]:
        write_file(built_folder(root) / f"{source.stem}.json", built)
    catalog.lessons.cache_clear()


def _require_unique_names(root: Path) -> None:
    homes: dict[str, str] = {}
    for lesson, source in layout.lessons(root / "solutions", ".py").items():
        markers = [cell.metadata for cell in read_specs(source).cells]
        names = [f"the number {layout.number_of(lesson)}"]
        names += [f"{k}={m[k]!r}" for m in markers for k in ("answer", "forecast") if k in m]
        for name in names:
            if homes.setdefault(name, lesson) != lesson:
                raise CourseError(
                    f"Both {homes[name]} and {lesson} have {name}. Change the new one."
                )


def _remove_strays(root: Path, check: bool) -> list[str]:
    """What is left of a lesson whose source is gone. A notebook is the author's to delete."""
    known = layout.lessons(root / "solutions", ".py")
    checks = [file for file in built_folder(root).glob("*.json") if file.stem not in known]
    for file in () if check else checks:
        file.unlink()
        catalog.lessons.cache_clear()
    left = {file.stem for file in checks} | layout.lessons(root / "notebooks").keys() - known.keys()
    return [f"{lesson}: is built but has no source" for lesson in sorted(left)]


def _release_all(sources: list[Path], root: Path, check: bool) -> list[str]:
    stale = []
    with tempfile.TemporaryDirectory() as scratch:
        for source in (each for each in sources if each.with_suffix(".ipynb").exists()):
            fresh = release(source, root, Path(scratch))
            target = root / "notebooks" / fresh.relative_to(scratch)
            if not target.exists() or target.read_text("utf-8") != fresh.read_text("utf-8"):
                stale.append(f"{source.stem}: the student notebook is not the solution's release")
                if not check:
                    _replace(target, fresh)
    return stale


def _copy_glossary(root: Path, check: bool) -> list[str]:
    """It goes beside the solutions too, since stock nbgrader releases what it finds there."""
    sheet = root / "docs" / "cheat-sheet.md"
    if not sheet.exists():
        return []
    text = stamped_glossary(sheet.read_text("utf-8"))
    units = sorted(
        {path.parent.name for path in layout.lessons(root / "solutions", ".py").values()}
    )
    copies = [
        root / tree / unit / GLOSSARY for tree in ("solutions", "notebooks") for unit in units
    ]
    stale = [copy for copy in copies if not copy.exists() or copy.read_text("utf-8") != text]
    for copy in () if check else stale:
        write_file(copy, text.encode())
    return [f"{GLOSSARY}: is not docs/cheat-sheet.md in every unit"] if stale else []


def _update_readme(root: Path, check: bool) -> list[str]:
    readme = root / "README.md"
    text = readme.read_text("utf-8") if readme.exists() else ""
    if with_syllabus(text, root) == text:
        return []
    if not check:
        write_file(readme, with_syllabus(text, root).encode())
    return ["README.md: the syllabus is not that of the lessons"]


def staleness(source: Path) -> str | None:
    """Why a solution notebook is not the executed form of its source, if it is not."""
    if not source.with_suffix(".ipynb").exists():
        return "it has never been run"
    notebook = _read(source.with_suffix(".ipynb"))
    if fingerprint(notebook, with_roles=True) != stamped(notebook):
        return "the solution notebook was edited"
    if fingerprint(read_source(source), with_roles=True) != stamped(notebook):
        return "the source was edited"
    if any(cell.get("execution_count", 0) is None and not kind_of(cell) for cell in notebook.cells):
        return "a cell has no stored run"
    return None


def _chosen(names: Sequence[str], root: Path) -> list[Path]:
    sources = layout.lessons(root / "solutions", ".py")
    units = {lesson: path.parent.name for lesson, path in sources.items()}
    return [sources[lesson] for lesson in layout.choose(names, units) or sources]


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except ValueError as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from None


def _carry_back_edits(source: Path) -> None:
    """An edit made in JupyterLab goes into the source, unless that was edited too."""
    path = source.with_suffix(".ipynb")
    if not path.exists():
        return
    notebook = _read(path)
    in_notebook = fingerprint(notebook, with_roles=True)
    in_source = fingerprint(read_source(source), with_roles=True)
    if in_notebook in (stamped(notebook), in_source):
        return
    if in_source != stamped(notebook):
        raise CourseError(
            f"{source} and {path.name} were both edited. Put the changes that you want "
            f"into {source.name}, delete {path.name}, and build again."
        )
    write_source(notebook, source)
    print(f"Carried the edits in {path.name} into {source.name}")


def _replace(target: Path, fresh: Path) -> None:
    if target.exists() and is_edited(target):
        raise CourseError(
            f"{target} has someone's work in it, so it was left alone. "
            "Move it out of notebooks/, and build again."
        )
    write_file(target, fresh.read_text("utf-8").encode())
