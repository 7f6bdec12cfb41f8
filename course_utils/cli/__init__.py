"""The `course` command. Each subcommand imports its module late, so that all start quickly."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ..support.layout import CourseError
from . import teaching
from .extras import explain_missing_packages


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    # jsonschema would spend seconds importing this optional grammar of IRIs, which no notebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        with explain_missing_packages(arguments.command):
            return arguments.run(arguments) or 0
    except (CourseError, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("course", description="A course on teacher forcing.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(run: object, name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        return command

    start = add(_start, "start", "copy the lessons to a folder and open JupyterLab there")
    start.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    start.add_argument("--no-open", action="store_true", help="only copy the lessons")

    check = add(_check, "check", "show which exercises pass, and what is next")
    check.add_argument("paths", nargs="*", type=Path, metavar="PATH")

    pack = add(_pack, "pack", "put your work into one file, to hand in or to restore")
    pack.add_argument("folder", nargs="?", type=Path, metavar="DIR")
    pack.add_argument("--out", type=Path, metavar="FILE")

    restore = add(_restore, "restore", "bring packed work back, without overwriting any")
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("folder", nargs="?", type=Path, metavar="DIR")

    build = add(_build, "build", "run the solutions and make notebooks/ from them")
    build.add_argument("names", nargs="*", metavar="LESSON", help="run these, stale or not")
    build.add_argument("--check", action="store_true", help="only say what is stale")

    teaching.add_grade_options(
        add(teaching.grade, "grade", "grade a folder or a zip of submissions")
    )
    teaching.add_exam_options(
        add(teaching.exam, "exam", "write an exam paper of its own for each student, and its key")
    )

    publish = add(_publish, "publish", "write a copy of the course with no solutions")
    publish.add_argument("folder", type=Path, metavar="DIR")
    publish.add_argument("--repo", metavar="URL", help="where it will live, for Colab and Binder")

    site = add(_site, "site", "build a static site, in which readers run and check code")
    site.add_argument("folder", nargs="?", type=Path, default=Path("site"), metavar="DIR")
    site.add_argument("--lessons", nargs="+", default=(), help="only these, such as 1-by-hand")
    site.add_argument("--repo", metavar="URL", help="the published copy, for Colab and Binder")
    site.add_argument("--with-solutions", action="store_true", help="add the worked solutions")

    bench = add(_bench, "bench", "run the benchmarks, each beside its baseline")
    bench.add_argument("groups", nargs="*", metavar="GROUP", help="run only these groups")
    bench.add_argument("--json", action="store_true")

    sweep = add(_sweep, "sweep", "train the stored runs of units 3 and 4 again")
    sweep.add_argument("names", nargs="*", metavar="NAME", help="run only these sweeps")
    return parser


def _start(arguments: argparse.Namespace) -> int:
    from ..work.start import start

    return start(arguments.folder, open_lab=not arguments.no_open)


def _check(arguments: argparse.Namespace) -> None:
    from .check import report_progress

    report_progress(arguments.paths)


def _pack(arguments: argparse.Namespace) -> None:
    from ..work.commands import pack_command

    pack_command(arguments.folder, arguments.out)


def _restore(arguments: argparse.Namespace) -> None:
    from ..work.commands import restore_command

    restore_command(arguments.file, arguments.folder)


def _build(arguments: argparse.Namespace) -> int:
    from ..authoring.build import build

    stale = build(arguments.names, arguments.check)
    if arguments.check and stale:
        print("\n".join(stale), "Run `course build`.", sep="\n")
        return 1
    print("The solutions and the student notebooks are up to date.")
    return 0


def _publish(arguments: argparse.Namespace) -> None:
    from ..authoring.publish import publish

    publish(arguments.folder, arguments.repo)


def _site(arguments: argparse.Namespace) -> None:
    from ..site.building import build_site

    build_site(arguments.folder, arguments.lessons, arguments.repo, arguments.with_solutions)


def _bench(arguments: argparse.Namespace) -> None:
    from ..bench import bench

    bench(arguments.groups, as_json=arguments.json)


def _sweep(arguments: argparse.Namespace) -> None:
    from ..authoring.sweep import sweep

    sweep(arguments.names)
