"""What users made with release 2 opens with today's code, and gives the same results."""

import json
import zipfile

import nbformat
import pytest
import torch

from course_utils import diagnose, models
from course_utils.exam.folder import issued_file, read_paper
from course_utils.experiments import comparisons, store, weights
from course_utils.labs.checking import verdict_on
from course_utils.labs.mock_exam import report
from tests.grading.test_term import in_formgrader
from tests.helpers.classroom import read_rows, write_files
from tests.released.fixtures import RELEASE_2, course, unpack


@pytest.mark.kernel
def test_a_pack_restores_whole_and_checks_the_same(tmp_path, capsys):
    course("start", tmp_path, "--no-open")
    course("restore", RELEASE_2 / "pack.zip", tmp_path)
    with zipfile.ZipFile(RELEASE_2 / "pack.zip") as archive:
        for name in set(archive.namelist()) - {"course-pack.json"}:
            assert (tmp_path / name).read_bytes() == archive.read(name)
    course("check", RELEASE_2 / "pack.zip")
    assert "11 of 13 done" in capsys.readouterr().out


@pytest.mark.kernel
def test_a_results_folder_keeps_its_marks_and_takes_a_late_student(tmp_path):
    out = unpack(RELEASE_2 / "results.zip", tmp_path) / "marks"
    sheets = {name: read_rows(out / name) for name in ("grades.csv", "upload-canvas.csv")}
    sheets["grades.csv"][1]["note"] += " Comment on whose_targets: A fair cause, but no control."
    course("grade", "--out", out)
    assert sheets == {name: read_rows(out / name) for name in sheets}
    assert "but no control" in (out / "feedback/doejane_12.html").read_text("utf-8")
    assert "doejane_12" in in_formgrader(out, "exam", "exam")

    late = {"moemary_LATE_14_950_w.zip": (RELEASE_2 / "pack.zip").read_bytes()}
    course("grade", write_files(tmp_path / "late", late), "--out", out, "--lessons", "02")
    totals = {row["student"]: row["total"] for row in read_rows(out / "upload.csv")}
    assert totals == {"12": "13.5", "13": "1.5", "14": "4"}


@pytest.mark.kernel
def test_an_exam_is_graded_as_it_was_and_takes_a_late_student(tmp_path):
    exam, marks = unpack(RELEASE_2 / "exam.zip", tmp_path) / "exam", tmp_path / "marks"
    course("grade", tmp_path / "answers", "--out", marks, "--exam", exam)
    assert read_rows(marks / "grades.csv") == read_rows(tmp_path / "grades.csv")
    for name, states in json.loads((tmp_path / "verdicts.json").read_bytes()).items():
        verdicts = json.loads((marks / f"runs/{name}/exam.json").read_bytes())["verdicts"]
        assert {part: verdict["state"] for part, verdict in verdicts.items()} == states

    before = issued_file(exam, "ann").read_bytes()
    (tmp_path / "late.csv").write_text("id\nlate\n")
    course("exam", "--roster", tmp_path / "late.csv", "--out", exam)
    parts = read_paper(issued_file(exam, "late")).parts
    keys = json.loads((tmp_path / "late-keys.json").read_bytes())
    assert {name: part.reference for name, part in parts.items()} == pytest.approx(keys)
    assert issued_file(exam, "ann").read_bytes() == before


def test_a_mock_paper_runs_and_is_marked_as_it_was(tmp_path, shell, monkeypatch):
    monkeypatch.chdir(unpack(RELEASE_2 / "mock.zip", tmp_path))
    for cell in nbformat.read("mock-exam-1.ipynb", 4).cells:
        if cell.cell_type == "code":
            shell.run_cell(cell.source, cell_id=cell.id).raise_error()
    paper = read_paper(tmp_path / "mock-keys/2.json")
    states = json.loads((tmp_path / "verdicts.json").read_bytes())
    assert {n: verdict_on(n, shell.user_ns, paper.parts[n]).state for n in states} == states
    earned = sum(paper.points[name] for name in states if states[name] == "right")
    assert f"Your mark: {earned:g} of" in report(paper, shell.user_ns)


def test_stored_runs_comparisons_and_weights_open_whole(tmp_path, monkeypatch):
    runs = unpack(RELEASE_2 / "published.zip", tmp_path) / "course_utils/models/experiments/runs"
    opened = []
    for path in runs.glob("*.json"):
        stored = json.loads(path.read_bytes())
        opened.append("runs" in stored)
        if "runs" in stored:
            assert list(store.read(path).values()) == [run["history"] for run in stored["runs"]]
        else:
            assert list(comparisons.read(path).values()) == list(stored["seeds"].values())
    assert (opened.count(True), opened.count(False)) == (7, 7)

    monkeypatch.setattr(weights, "FOLDER", runs)
    torch.manual_seed(0)
    assert models.score_molecules(models.stored_model("writer"), models.Molecules())["valid"] > 0.2
    assert models.score_forecaster(models.stored_forecaster(1, 0))["forced_error"] < 0.01


@pytest.mark.kernel
def test_a_report_keeps_every_field_of_its_json():
    patient = models.ExposureBias(seed=0)
    found = diagnose(patient.score, patient.generate, patient.pairs, eos=2)
    old, new = json.loads((RELEASE_2 / "report.json").read_bytes()), json.loads(found.to_json())
    assert {key: type(value) for key, value in old.items()}.items() <= {
        key: type(value) for key, value in new.items()
    }.items()
    assert new["verdict"] == old["verdict"]
