"""The clinic: examine a patient, name the cause, and see the faulty line."""

import html
import textwrap
from collections.abc import Sequence

import ipywidgets as widgets

from ..models.patients import KINDS, Patient
from ..models.tokens import END
from ..practice import catalog
from ..practice.panel import Panel, button, notice, paragraph, preformatted, prose
from .report import diagnose


class Case(widgets.VBox):
    def __init__(self, patient: Patient) -> None:
        self.patient = patient
        self.chart = paragraph(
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

    def show_outputs(self) -> None:
        def spelt(ids: list[int]) -> str:
            symbols = self.patient.task.target_vocabulary.decode(i for i in ids if i != END)
            return "".join(symbols)

        rows = [("source", "should say", "says")]
        for source, target in self.patient.pairs[:8]:
            output = self.patient.generate(source, [])
            sign = " ✓" if output == target else " ✗" if END in output else "… ✗"
            rows.append((spelt(source), spelt(target), spelt(output) + sign))
        self.outputs.value = preformatted("\n".join(f"{a:15}{b:15}{c}" for a, b, c in rows))

    def run_diagnose(self) -> None:
        self.report.value = paragraph("Probing…")
        report = diagnose(self.patient.score, self.patient.generate, self.patient.pairs)
        self.report.value = report._repr_html_()

    def reveal(self) -> None:
        if self.cause.value is None:
            self.reply.value = notice("not attempted", "Choose a cause first.")
            return
        self.cause.disabled = self.commit.disabled = True
        truth = self.patient.cause
        signs = prose(catalog.texts()["14-clinic"]["signs"][type(self.patient).__name__])
        state, word = ("right", "Yes") if self.cause.value == truth else ("wrong", "No")
        self.reply.value = notice(state, f"{word}: {truth}.", signs) + "".join(
            f"<b>{html.escape(heading)}</b>{preformatted(textwrap.dedent(source))}"
            for pair in self.patient.faulty_lines()
            for heading, source in zip(("This patient has", "A sound one has"), pair, strict=True)
        )


def clinic(patients: Sequence[Patient]) -> Panel:
    cases = [Case(patient) for patient in patients]
    titles = [f"Patient {number}" for number in range(1, len(cases) + 1)]
    cases[0].show_outputs()
    still = paragraph("<b>Patient 1.</b>") + cases[0].chart + cases[0].outputs.value
    tabs = widgets.Tab(children=cases, titles=titles)
    return Panel([tabs], f"A clinic with {len(cases)} patients", {"text/html": still})
