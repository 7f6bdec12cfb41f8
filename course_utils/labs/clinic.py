"""The clinic: examine a patient, name the cause, and see the faulty line."""

import textwrap
from collections.abc import Sequence

import ipywidgets as widgets

from ..diagnosis.examination import diagnose
from ..experiments.patients import KINDS, Patient
from ..models.tokens import END
from .panel import Panel, button, notice, paragraph, preformatted, prose

TRIED = 30
# How each kind of patient can be recognised.
SIGNS = {
    "NotShifted": (
        "The loss was too good to be true, and each output repeats its first token. The model has "
        "learned to copy its input. diagnose found that a step can see the token that it should "
        "predict."
    ),
    "NoCausalMask": (
        "The loss was very low, and yet the outputs are nonsense. diagnose found that a prediction "
        "depends on later tokens. Those tokens do not exist yet when the model generates."
    ),
    "ShiftedTwice": (
        "The loss was very low, and each output is right except that its first digit is missing. "
        "Even after a true prefix, every step predicts one token too far ahead."
    ),
    "EndMasked": (
        "The outputs are right until they should stop, and then they go on. The end token is "
        "unlikely even after a whole true target. So the fault is in training, and not in serving."
    ),
    "SourceLost": (
        "Every source gets the same output, and the loss does not change when we swap the source. "
        "More training could not help."
    ),
    "StateDropped": (
        "The first token is right, and then the two paths differ. When generate is given its own "
        "tokens as a prefix, it is right again for one token. So its loop loses something between "
        "one step and the next."
    ),
    "CutShort": (
        "The outputs are right as far as they go. The long outputs all stop at the same length, "
        "although the forced path would go on."
    ),
    "RepeatsBanned": (
        "The two paths differ exactly where a pair of digits would come for the second time. The "
        "errors after that do compound, but a setting of the decoder causes the first error."
    ),
    "SlipsOutOfLine": (
        "There is no bug. The gap by position is large, but most of it disappears when the outputs "
        "are aligned. The model drops or doubles a digit, and the rest of its output is right."
    ),
    "WrongStart": (
        "The two paths differ at the very first token, and they agree again after a true prefix. "
        "So the source arrives correctly, and only the input of the first step is wrong."
    ),
    "OtherPreparation": (
        "The two paths differ even after a true prefix. The outputs are good reversals of another "
        "source, in which every digit is too low by one."
    ),
    "ForcedEvaluation": (
        "The reported accuracy equals the forced accuracy, and not the self-fed accuracy. The "
        "model's errors compound too, but the owner's evaluation cannot show that. So fix the "
        "evaluation first."
    ),
    "PaddingCounted": (
        "The reported accuracy is even higher than the forced accuracy, so it must count something "
        "other than real tokens. The model is weak too, but fix the measure first."
    ),
    "ExposureBias": (
        "The two paths agree, and the reported score is correct. The model is good after a true "
        "prefix. After one error of its own it stays wrong, even when its output is aligned."
    ),
    "Undertrained": (
        "The two paths agree, and the reported score is correct. The model is poor even after a "
        "true prefix."
    ),
    "Patient": (
        "The two paths agree, the reported score is correct, and both accuracies are high. It is "
        "part of the job to know when to leave a model alone."
    ),
}


class Case(widgets.VBox):
    def __init__(self, patient: Patient) -> None:
        self.patient = patient
        self.chart = paragraph(
            f"Its job is to {patient.task.name}. "
            f"Its owner reports a validation loss of <b>{patient.validation_loss():.3f}</b>, "
            f"and that <b>{patient.reported_accuracy():.1%}</b> of the generated tokens are right."
        )
        self.outputs, self.report, self.reply = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.probes = [
            button("Show some outputs", self.show_outputs),
            button("Run diagnose", self.run_diagnose),
        ]
        self.cause = widgets.ToggleButtons(
            options=[kind.cause for kind in KINDS],
            value=None,
            description="The cause:",
            style={"button_width": "auto"},
        )
        self.commit = button("Commit", self.reveal, button_style="primary")
        super().__init__(
            [
                *(widgets.HTML(self.chart), widgets.HBox(self.probes), self.outputs, self.report),
                *(self.cause, widgets.HBox([self.commit]), self.reply),
            ]
        )

    def still(self) -> str:
        found = self.outputs.value + self.report.value + self.reply.value
        return self.chart + found if found else ""

    def show_outputs(self) -> None:
        def spelt(ids: list[int]) -> str:
            return self.patient.decode([token for token in ids if token != END])

        rows = [("source", "should say", "says")]
        runs = [(s, t, self.patient.generate(s, [])) for s, t in self.patient.pairs[:TRIED]]
        wrong = [run for run in runs if run[1] != run[2]]
        # A model that seldom errs must still show what its errors look like.
        chosen = wrong[:3] + [run for run in runs if run not in wrong[:3]][:5]
        for source, target, output in sorted(chosen, key=runs.index):
            sign = " ✓" if output == target else " ✗" if END in output else "… ✗"
            rows.append((spelt(source), spelt(target), (spelt(output) or "(nothing)") + sign))
        width = 3 + max(len(source) for source, _, _ in rows)
        lines = (f"{source:{width}}{target:{width}}{said}" for source, target, said in rows)
        count = f"Wrong outputs: {len(wrong)} of {len(runs)}. Here are {len(chosen)} outputs."
        self.outputs.value = paragraph(count) + preformatted("\n".join(lines))

    def run_diagnose(self) -> None:
        self.report.value = paragraph("Probing…")
        patient = self.patient
        report = diagnose(
            patient.score, patient.generate, patient.pairs, eos=END, decode=patient.decode
        )
        self.report.value = report._repr_html_()

    def reveal(self) -> None:
        if self.cause.value is None:
            self.reply.value = notice("not attempted", "Choose a cause first.")
            return
        self.cause.disabled = self.commit.disabled = True
        is_right = self.cause.value == self.patient.cause
        self.reply.value = self.explanation(*(("right", "Yes") if is_right else ("wrong", "No")))

    def explanation(self, state: str, opening: str) -> str:
        signs = prose(SIGNS[type(self.patient).__name__])
        return notice(state, f"{opening}: {self.patient.cause}.", signs) + "".join(
            f"<b>{heading}</b>{preformatted(textwrap.dedent(source))}"
            for pair in self.patient.faulty_lines()
            for heading, source in zip(("This patient has", "A healthy one has"), pair, strict=True)
        )


class Clinic(Panel):
    def __init__(self, patients: Sequence[Patient]) -> None:
        self.cases = [Case(patient) for patient in patients]
        self.titles = [f"Patient {number}" for number in range(1, len(patients) + 1)]
        self.cases[0].show_outputs()
        tabs = widgets.Tab(children=self.cases)
        for index, title in enumerate(self.titles):  # the one way that ipywidgets 7 has too
            tabs.set_title(index, title)
        summary = f"A clinic with {len(patients)} patients"
        super().__init__([tabs], summary, {"text/html": self._seen()})
        for case in self.cases:
            self.keep_on_change(self._seen, case.outputs, case.report, case.reply)

    def _seen(self) -> str:
        seen = zip(self.titles, (case.still() for case in self.cases), strict=True)
        return "".join(paragraph(f"<b>{title}.</b>") + still for title, still in seen if still)


def clinic(patients: Sequence[Patient]) -> Panel:
    return Clinic(patients)
