"""One style, and functions from data to a figure."""

from .. import released
from ..support.lazy import offer

__path__ += released.old_paths(__name__)
__all__, __getattr__ = offer(
    __name__,
    {
        "diagrams": "reversal_trace two_runs",
        "driving": "cars_lost cars_on_the_road cars_side_by_side planted_error",
        "failures": "error_growth",
        "first_ideas": "coin_tosses predicts_and_writes",
        "gaps": "accuracy_by_step two_gaps",
        "lanes": "LanesTable",
        "light": "light_results light_strips",
        "losses": "clamped_curve expectation_line loss_bars loss_curve running_means",
        "masks": "agreement_with_loop reading_grid",
        "outputs": "broken_molecules captioned_scene molecule_gallery",
        "samples": "molecule_samples",
        "scheduled_sampling": "against_theory four_strings",
        "schedules": "schedule_curves",
        "search": "beam_tree",
        "training": "run_curves",
        "waves": "truth_and_run",
        "words": "by_length by_position output_lengths validation_curves",
        **released.MOVED_NAMES[__name__],
    },
)
