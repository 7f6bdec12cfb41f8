import sys
from unittest.mock import Mock

import numpy as np
import pytest

from course_utils import diagnose
from course_utils.diagnosis.report import Report
from course_utils.experiments import patients as p
from course_utils.experiments.pretrained import load_pretrained
from course_utils.labs import clinic
from course_utils.labs.clinic import SIGNS, Case
from course_utils.models import END

# The verdicts that are right, and the findings.
EXPECTED = {
    p.NotShifted: ("harness", "sees-its-own-token"),
    p.ShiftedTwice: ("harness", "predictions-displaced"),
    p.NoCausalMask: ("harness", "sees-the-future"),
    p.EndMasked: ("harness", "never-predicts-end"),
    p.SourceLost: ("harness", "ignores-source one-output"),
    p.WrongStart: ("mismatch", "parts-at-first-token"),
    p.OtherPreparation: ("mismatch", "parts-at-first-token"),
    p.StateDropped: ("mismatch", "parts-from-second-token"),
    p.CutShort: ("mismatch", "cut-at-one-length"),
    p.RepeatsBanned: ("mismatch", "parts-at-repeat"),
    p.ForcedEvaluation: ("exposure-bias", "compounding"),
    p.PaddingCounted: ("weak-model", ""),
    p.ExposureBias: ("exposure-bias", "compounding"),
    p.SlipsOutOfLine: ("weak-model inconclusive", "slips-out-of-line"),
    p.Undertrained: ("weak-model", ""),
    p.Patient: ("healthy", ""),
    p.Adder: ("healthy", ""),
}


def test_every_kind_has_a_verdict_and_its_signs():
    assert set(EXPECTED) == {*p.KINDS, p.Adder}
    assert set(SIGNS) == {kind.__name__ for kind in p.KINDS}


@pytest.mark.parametrize("kind", p.KINDS)
def test_a_reveal_shows_the_one_method_that_differs(kind):
    shown = object.__new__(kind).faulty_lines()
    assert len(shown) == (kind is not p.Patient)
    assert all(faulty != sound for faulty, sound in shown)
    if kind is p.NoCausalMask:
        assert shown[0][0].replace("causal=False", "causal=True") == shown[0][1]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", EXPECTED)
def test_verdicts_and_signs_over_seeds(kind, seed):
    patient = kind(seed)
    report = diagnose(patient.score, patient.generate, patient.pairs, decode=patient.decode)
    verdicts, findings = EXPECTED[kind]
    assert report.verdict in verdicts.split(), report
    assert [found.name for found in report.findings] == findings.split(), report
    assert ("start token" in " ".join(report.evidence)) == (kind is p.WrongStart), report
    case = Case(patient)
    case.show_outputs()
    assert case.outputs.value.count("(nothing)") <= 2  # nonsense may now and then be empty
    assert "✗" in case.outputs.value or kind in (p.Patient, p.Adder)
    reported = patient.reported_accuracy()
    if kind in (p.NotShifted, p.NoCausalMask, p.ShiftedTwice):
        assert patient.validation_loss() < 0.03 and reported < 0.4
    elif kind is p.ForcedEvaluation:
        assert reported == pytest.approx(report.forced_accuracy, abs=0.01)
        assert reported > report.self_fed_accuracy + 0.04
    elif kind is p.PaddingCounted:
        assert reported > report.forced_accuracy + 0.2
    elif kind is not p.CutShort:  # diagnose gives a cut output the end token that it lacks
        assert reported == pytest.approx(report.self_fed_accuracy, abs=1e-4)
    if kind is p.NotShifted:
        assert len(set(patient.generate(patient.pairs[0][0], [])[-8:])) == 1
    if kind is p.ExposureBias:
        assert report.aligned_gap > 0.8 * (report.forced_accuracy - report.self_fed_accuracy)
        for k, accuracy in report.probe.after.items():
            below = np.subtract(report.probe.forced, accuracy)
            assert below[k] == 0 and np.nanmean(below[k + 1 :]) > 0.02


@pytest.mark.kernel
def test_a_case_keeps_its_secret_until_the_student_commits():
    case = Case(p.PaddingCounted())
    case.commit.click()
    assert "Choose a cause" in case.reply.value and "Padding" not in repr(case.patient)
    for probe in case.probes:
        probe.click()
    assert "should say" in case.outputs.value and "weak-model" in case.report.value
    case.cause.value = p.Undertrained.cause
    case.commit.click()
    assert "No: padding is counted" in case.reply.value and "ones_like" in case.reply.value


@pytest.mark.kernel
@pytest.mark.parametrize("kind", [p.WrongStart, p.NotShifted])
def test_the_seed_that_misled(kind):
    test_verdicts_and_signs_over_seeds(kind, 1)


def test_the_clinic_names_its_end_token(monkeypatch):
    monkeypatch.setattr(p.Patient, "steps", lambda _: 0)
    monkeypatch.setattr(clinic, "diagnose", spy := Mock(return_value=Report("healthy")))
    Case(p.Patient()).run_diagnose()
    assert spy.call_args.kwargs["eos"] == END


def test_the_pretrained_part_is_skipped_with_one_sentence(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert load_pretrained() == (None, None)
    assert capsys.readouterr().out.count("\n") == 1
