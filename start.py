"""Set up the course on first use, then run it.

python start.py                 open the lessons in JupyterLab
python start.py test [ARGS]     run the tests
python start.py COMMAND [ARGS]  run `course COMMAND`; try --help

docs/install.md says what is installed, and when.
"""

import sys

if sys.version_info < (3, 11):
    sys.exit("This course needs Python 3.11 or newer, and this is %d.%d." % sys.version_info[:2])

# The syntax below is kept plain, so that any Python gets as far as the message above.
import glob
import hashlib
import os
import platform
import re
import shutil
import signal
import subprocess
import sysconfig
import threading
import tomllib
import urllib.request

ROOT = os.path.dirname(os.path.abspath(__file__))
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PATIENCE = 4  # seconds to wait for that index
UNFINISHED = "unfinished"
UNIT_1_ONLY = "unit 1 only"
AFTER_UNIT_1 = {"torch", "rdkit", "peft"}  # peft would bring torch
LONGEST_WINDOWS_FOLDER = 67  # with torch's deepest file, that makes Windows's 259 characters
# The extras of pyproject.toml that a command needs.
EXTRAS = {
    "build": ["teach", "site"],
    "exam": ["teach"],
    "grade": ["teach"],
    "publish": ["teach"],
    "bench": ["teach"],
    "site": ["teach", "site"],
    "test": ["teach", "site", "dev", "pretrained"],
}
# Behind an open lesson (one worker), what the lessons import comes first, and the rest gives way.
COMPILE = """
import compileall, os, subprocess, sys, sysconfig
marker, workers = sys.argv[1], int(sys.argv[2])
if workers == 1:
    first = "import ipykernel.kernelapp, matplotlib.pyplot, ipywidgets, torch._dynamo"
    subprocess.call([sys.executable, "-I", "-c", first])
    if hasattr(os, "nice"):
        os.nice(19)
compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2, workers=workers)
open(marker, "w").close()
"""


def say(message):
    # type: (str) -> None
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def in_venv(*parts):
    # type: (str) -> str
    return os.path.join(ROOT, ".venv", *parts)


def venv_python():
    # type: () -> str
    return in_venv("Scripts", "python.exe") if os.name == "nt" else in_venv("bin", "python")


def read(path):
    # type: (str) -> str
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def recorded():
    # type: () -> list[str]
    """The course's folder, and then what has been installed."""
    return read(in_venv("course-setup.txt")).splitlines()


def record(state):
    # type: (list[str]) -> None
    os.makedirs(in_venv(), exist_ok=True)
    with open(in_venv("course-setup.txt"), "w", encoding="utf-8") as file:
        file.write("\n".join(state))


def name_of(requirement):
    # type: (str) -> str
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def pins_except(names):
    # type: (set[str]) -> list[str]
    lines = re.findall(r"^\w[^#\n]*", read(os.path.join(ROOT, "requirements.txt")), re.MULTILINE)
    if "torch" in names and sys.version_info >= (3, 15):  # nor has the pinned numpy a build for it
        lines = [line.replace("numpy==", "numpy>=") for line in lines]
    return [line.strip() for line in lines if name_of(line) not in names]


def site_packages():
    # type: () -> set[str]
    library = "Lib" if os.name == "nt" else "lib/python*"
    pattern = os.path.join(glob.escape(in_venv()), library, "site-packages", "*")
    return {os.path.basename(path) for path in glob.glob(pattern)}


def installed():
    # type: () -> set[str]
    return {name_of(each.split("-")[0]) for each in site_packages() if each.endswith(".dist-info")}


def platform_without_torch():
    # type: () -> str
    """What to call this platform, if the pinned torch has no build for it."""
    if sys.platform == "darwin" and platform.machine() != "arm64":
        return "Intel Macs (or an Intel build of Python)"
    # By Darwin's version, since some builds of Python take every recent macOS for 10.16.
    if sys.platform == "darwin" and int(platform.release().split(".")[0]) < 23:
        return "macOS 13 or older"
    if sysconfig.get_platform() == "win-arm64":
        return "Windows on ARM"
    if sys.version_info >= (3, 15):
        return "Python 3.15 or newer"
    return ""


def paths_overflow():
    # type: () -> bool
    if sys.platform == "win32" and len(ROOT) > LONGEST_WINDOWS_FOLDER:
        import winreg

        settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        try:
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
                return not winreg.QueryValueEx(key, "LongPathsEnabled")[0]
        except OSError:
            return True
    return False


def succeeds(*command):
    # type: (str) -> bool
    # To stderr, so that `python start.py bench --json > file` holds only the JSON.
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def is_reachable(index):
    # type: (str) -> bool
    answered = threading.Event()

    def ask():
        # type: () -> None
        try:
            urllib.request.urlopen(index + "/torch/", timeout=PATIENCE).close()
        except Exception:
            return
        answered.set()

    # In a thread, because a name lookup ignores the timeout.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(PATIENCE)
    return answered.is_set()


def make_environment():
    # type: () -> None
    try:
        import ensurepip  # noqa: F401
        import venv
    except ImportError:
        sys.exit("This Python has no venv module: install it (apt install python3-venv) and retry.")
    shutil.rmtree(in_venv(), ignore_errors=True)
    record([UNFINISHED])
    venv.create(in_venv(), with_pip=True, symlinks=os.name != "nt")


def pip_install(arguments):
    # type: (list[str]) -> bool
    state, before, done = recorded(), site_packages(), False
    record([UNFINISHED])
    try:
        pip = [venv_python(), "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
        done = succeeds(*pip + arguments)
    finally:
        # A pip that stopped while it downloaded, as it does offline, has spoilt nothing.
        if done or site_packages() == before:
            record(state)
    return done


def install(pins, with_course):
    # type: (list[str], bool) -> None
    if os.path.exists(in_venv("compiled")):
        os.remove(in_venv("compiled"))
    torch = [pin for pin in pins if name_of(pin) == "torch"]
    has_it = torch and any(each.startswith(torch[0].replace("==", "-")) for each in site_packages())
    # Only on Linux does the default torch bring CUDA with it.
    if torch and not has_it and sys.platform == "linux":
        say("Installing torch")
        if not (is_reachable(CPU_INDEX) and pip_install(["-i", CPU_INDEX] + torch)):
            say("PyTorch's CPU index cannot be used, so torch comes from pip's default index.")
            say("That build may bring several gigabytes of CUDA. The course runs the same.")
    # The course goes in on its own, or it would ask for torch where there is none.
    if not pip_install(pins) or (with_course and not pip_install(["--no-deps", "-e", "."])):
        sys.exit("pip could not install the packages: mend what it says above, and run this again.")


def compile_bytecode(wait):
    # type: (bool) -> None
    """pip would spend most of its time on this, and the first lesson can do without it."""
    if os.path.exists(in_venv("compiled")):
        return
    command = [venv_python(), "-I", "-W", "ignore", "-c", COMPILE, in_venv("compiled")]
    if wait:
        say("Compiling the packages")
        succeeds(*command + ["0"])
    else:
        nowhere = subprocess.DEVNULL
        subprocess.Popen(command + ["1"], stdin=nowhere, stdout=nowhere, stderr=nowhere)


def prepare_environment():
    # type: () -> list[str]
    """Check the platform, make .venv if need be, and return the first lines of its record."""
    state, lacking = recorded(), platform_without_torch()
    # An interrupted pip leaves packages half written, and a moved .venv holds its old path.
    usable = os.path.exists(venv_python()) and state[:1] in ([], [ROOT])
    if UNIT_1_ONLY in state:
        usable = usable and bool(lacking)  # or the Python that has no torch must be replaced
    elif usable and "torch" in installed():
        lacking = ""  # .venv was made by another Python than this
    if lacking:
        say(
            "The course's torch has no build for %s, so only unit 1 runs here: do the later units "
            "on Binder, on your class's hub or on another platform (see docs/install.md)." % lacking
        )
    elif not (usable and "torch" in installed()) and paths_overflow():
        sys.exit(
            "This folder's path has %d characters, and on Windows torch fits only if it has at "
            "most %d: move the folder (to C:\\course, say) or enable long paths, and retry."
            % (len(ROOT), LONGEST_WINDOWS_FOLDER)
        )
    heading = [ROOT, UNIT_1_ONLY] if lacking else [ROOT]
    if not usable:
        say("Preparing .venv. This takes a minute or two, and only once.")
        make_environment()
        record(heading)
    return heading


def set_up(extras):
    # type: (list[str]) -> None
    heading = prepare_environment()
    description = read(os.path.join(ROOT, "pyproject.toml"))
    optional = tomllib.loads(description)["project"]["optional-dependencies"]
    others = {name_of(each) for extra in optional.keys() - extras for each in optional[extra]}
    unavailable = AFTER_UNIT_1 if UNIT_1_ONLY in heading else set()
    course = hashlib.sha256(description.encode()).hexdigest()
    if set(pins_except(others | unavailable) + [course]) <= set(recorded()):
        return
    # What an earlier command brought is kept up to date too.
    pins = pins_except((others - installed()) | unavailable)
    say("Installing what this command needs")
    install(pins, with_course=course not in recorded())
    record(heading + [course] + pins)


def main(arguments):
    # type: (list[str]) -> int
    testing = arguments[:1] == ["test"]
    if testing and not os.path.isdir(os.path.join(ROOT, "tests")):
        sys.exit("This copy has no tests, since they hold solutions: try `python start.py check`.")
    extras = EXTRAS.get(arguments[0], []) if arguments else []
    # A student's copy has no use for an instructor's tools, and `course` needs none for its help.
    asks_for_help = {"-h", "--help"} & set(arguments) and not testing
    if asks_for_help or not os.path.isdir(os.path.join(ROOT, "solutions")):
        extras = []
    try:
        set_up(extras)
        # The grader's sandbox cannot write bytecode, and its cells have a time limit.
        compile_bytecode(wait=bool(extras))
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted. Run this again to finish it.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit("Set-up failed: %s" % error)
    if testing:
        # Lesson 14 then skips its optional model, unless that is already on this computer.
        os.environ.setdefault("HF_HUB_OFFLINE", "1")
        command = ["pytest", "-n", "auto", "--maxprocesses", "4"] + arguments[1:]
    else:
        command = ["course_utils.cli"] + (arguments or ["start", os.path.join(ROOT, "work")])
    # So that `course` and `nbgrader` are found in JupyterLab's terminals too.
    os.environ["PATH"] = os.path.dirname(venv_python()) + os.pathsep + os.environ.get("PATH", "")
    command = [venv_python(), "-m"] + command
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the child to handle
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
