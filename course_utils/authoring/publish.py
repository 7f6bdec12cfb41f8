"""`course publish`: a copy of the course for students, with no solutions and no history."""

import hashlib
import json
from pathlib import Path

from ..support import layout
from ..support.layout import CourseError
from ..work.glossary import GLOSSARY
from ..work.stamps import is_edited
from .colab import for_colab
from .launching import Repository
from .syllabus import routes, syllabus

# Only what is listed is copied, so nothing private slips in. The tests hold answers, and stay out.
SHIPPED = [
    *("start.py", "requirements.txt", "pyproject.toml", "course_utils/models/README.md"),
    *(".gitignore", ".gitattributes", "LICENSE*", "binder/*", "notebooks/*/*.ipynb"),
    *(f"notebooks/*/{GLOSSARY}", "jupyter-config/*"),
    *(f"course_utils/**/*.{kind}" for kind in ("py", "typed", "toml", "json", "npz")),
    *(f"course_utils/**/*.{kind}" for kind in ("css", "html", "j2", "js", "txt")),
    *(f"docs/{page}" for page in ("lab.png", "lab.md", "cheat-sheet.md", "your-work.md")),
    *(f"docs/{page}" for page in ("diagnose.md", "experiments.md", "install.md", "own-pairs.md")),
    "docs/cures.md",
]
MANIFEST = ".published.json"
FORMAT = 1
LITTER = {".git", ".venv", "__pycache__", ".ipynb_checkpoints", ".DS_Store", "Thumbs.db", MANIFEST}
README = """# Teacher forcing

A Jupyter course on training a sequence model on the true previous token, and on what happens when
it must live on its own output.

![The live lab: a slider for ε, two lanes of tokens, and curves of held-out accuracy](docs/lab.png)
{launch}
{routes}
On your own computer, with Python 3.11 or newer:

```sh
python start.py          # set up, and open the first lesson, or the place where you left off
python start.py check    # what is done, and what is next
```

Your notebooks are in `work/`. See [keeping and handing in your work](docs/your-work.md), and the
[cheat sheet](docs/cheat-sheet.md).

## Lessons

{lessons}
"""


def publish(folder: Path, repo: str | None = None, root: Path = layout.ROOT) -> None:
    if not (root / "start.py").exists():
        raise CourseError("`course publish` needs a checkout of the course, not the package alone.")
    if layout.lessons(root / "solutions", ".py"):
        from .build import build

        if stale := build(check=True, root=root):
            raise CourseError(f"The lessons are stale ({stale[0]}). Run `course build` first.")
    repository = Repository(repo) if repo else None
    links = repository.launch_links("0-one-sitting", layout.ONE_SITTING) if repository else {}
    launch = "".join(f"\n[Open the course on {name}]({link}).\n" for name, link in links.items())
    files = {
        path.relative_to(root).as_posix(): path
        for pattern in SHIPPED
        for path in root.glob(pattern)
        if path.is_file() and not LITTER & set(path.relative_to(root).parts)
    }
    for name, path in files.items():
        if path.suffix == ".ipynb" and is_edited(path):
            raise CourseError(f"{name} has someone's work in it. Move it out, then `course build`.")
    contents = {name: path.read_bytes() for name, path in files.items()}
    for name, path in files.items():
        if repository and repository.on_github and path.suffix == ".ipynb":
            contents[name] = for_colab(contents[name], path.parent.name, repository)
    contents["README.md"] = README.format(
        launch=launch, routes=routes("notebooks/", ".ipynb"), lessons=syllabus(root).strip()
    ).encode()

    for outdated in _earlier_publication(folder, contents) - contents.keys():
        (folder / outdated).unlink()
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    manifest = {"format": FORMAT, "files": {name: _hash(data) for name, data in contents.items()}}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, sort_keys=True), encoding="utf-8")
    print(f"Wrote the students' copy to {folder}")
    if repo:
        print(f"Once it is pushed, it opens at {' and at '.join(links.values())}")
    if repo and "Colab" not in links:
        print("It has no links to Colab, which opens notebooks only from GitHub.")


def _earlier_publication(folder: Path, contents: dict[str, bytes]) -> set[str]:
    """The files in the folder, provided that each is just as `publish` writes or wrote it."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Choose a new or empty folder.")
    try:
        written = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))["files"]
    except (OSError, ValueError, KeyError):
        written = {}
    found = set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_dir() or LITTER & set(name.split("/")):
            continue
        ours = {written.get(name), _hash(contents[name]) if name in contents else None}
        if ours == {None} or _hash(path.read_bytes()) not in ours:
            raise CourseError(f"{path} may be someone's work. Choose a new or empty folder.")
        found.add(name)
    return found


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
