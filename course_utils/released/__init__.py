"""All forwarding is here: the names and paths that a release promised, and that have moved since.

A file in this folder answers to the path that it would have without `released/`. So
released/models/patients.py is imported as `course_utils.models.patients`. Nothing else in the
package imports these files.
"""

from pathlib import Path

# For each package, the short names that it offers from another room.
MOVED_NAMES = {
    "course_utils.exam": {
        "..assess": "Fault Variant choice explain function mend number table",
        "..released.exam_names": "ExamQuestion Lots",
    },
    "course_utils.models": {
        "..arithmetic.seeds": "paired_difference",
        "..experiments.comparisons": "compared scoreboard",
        "..experiments.patients": "ExposureBias deal",
        "..experiments.pretrained": "load_pretrained",
        "..experiments.repetition": "measure_repetition",
        "..experiments.running": "run",
        "..experiments.setups": "FORGETFUL LONGER_MOLECULES ORDERED_FORGETFUL TRIAL",
        "..experiments.store": "curves finals stored_repetition",
        "..experiments.weights": "stored_forecaster stored_model",
    },
    "course_utils.plots": {
        "..experiments.figures": "anchored_samples caption_order carbon_chain comparison "
        "cures_at_a_glance drift_by_place fog_range loops_over_training null_gaps one_cadence "
        "presets_verdict remedies repetition safety_over_training severity star_steps "
        "transformer_verdict validity_by_length verdict",
    },
}


def old_paths(package: str) -> list[str]:
    """What a package adds to its `__path__`, so that Python finds its old modules here."""
    _, *folders = package.split(".")
    return [str(Path(__file__).parent.joinpath(*folders))]
