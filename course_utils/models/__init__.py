"""What students read: tasks, networks, the trainer and the metrics. README.md gives an order."""

from .. import released
from ..support.lazy import offer

__path__ += released.old_paths(__name__)
__all__, __getattr__ = offer(
    __name__,
    {
        "decoding": "generate",
        "driving": "Learner Road train_driver",
        "fog": "FoggyRoad FogLearner score_in_fog train_in_fog wrong_turns",
        "forcing": "choose_inputs shift_right",
        "lanes": "run_lanes",
        "light": "best_possible keep_both_colours light_clips light_runs train_light",
        "lstm": "EncoderDecoder",
        "metrics": "evaluate evaluate_null run_pass",
        "novelty": "score_molecules",
        "objectives": "Distil Reinforce",
        "runs": "Run",
        "saving": "load_model save_model",
        "search": "beam_search",
        "serving": "two_paths",
        "tasks.base": "Task Batch",
        "tasks.captions": "Captions",
        "tasks.molecules": "Molecules",
        "tasks.pronunciation": "Pronunciation",
        "tasks.reversal": "Reversal",
        "tasks.twins": "Twins",
        "texts": "run_text",
        "tokens": "Vocabulary END PAD START",
        "trainer": "Pieces Trainer",
        "transformer": "Transformer",
        "two_pass": "choose_in_one_pass",
        "waves": "Forecaster draw_clips run_wave score_forecaster wave_data",
        **released.MOVED_NAMES[__name__],
    },
)
