"""What lessons 09 to 13 say of the stored runs holds, on each seed or, if they say so, on average.

Each claim is tested on the stored seeds, and on the same runs from seeds 5 to 9. A file that is
missing from their folder is trained again.
"""

from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from course_utils.authoring.sweep import sweep
from course_utils.experiments import figures, store
from course_utils.experiments.running import run
from course_utils.experiments.setups import (
    AMOUNTS,
    FORGETFUL,
    LONGER,
    LONGER_MOLECULES,
    ORDERED,
    ORDERED_FORGETFUL,
    PRESETS,
    REGIMES,
    SWEEPS,
    TRANSFORMER,
    TRIAL,
    WIDTHS,
)
from course_utils.experiments.store import curves, finals
from course_utils.experiments.symptoms import MOLECULE_LENGTHS, WORD_LENGTHS
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.tasks.molecules import Molecules
from course_utils.models.tasks.twins import Twins
from course_utils.models.trainer import Trainer
from tests.helpers.seeds import SEEDS

CAPTIONS, MOLECULES, WORDS = TRIAL["captions"], TRIAL["molecules"], TRIAL["pronunciation"]


OTHER_SEEDS, OTHER_RUNS = range(5, 10), Path(__file__).with_name("seeds_5_to_9")


@contextmanager
def on_other_seeds():
    for name in (name for name in SWEEPS if not (OTHER_RUNS / f"{name}.json").exists()):
        sweep([name], OTHER_RUNS, OTHER_SEEDS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "SEEDS", OTHER_SEEDS)
        patch.setattr(store, "_sweep", cache(lambda name: store.read(OTHER_RUNS / f"{name}.json")))
        yield


@pytest.fixture(params=[nullcontext, on_other_seeds], ids=["seeds 0-4", "seeds 5-9"])
def each_five(request):
    with request.param():
        yield


def on_ten_seeds(measure):
    with on_other_seeds():
        others = measure()
    return np.concatenate([measure(), others])


def regimes(task, measure):
    return [finals(TRIAL[task].under(regime), measure) for regime in REGIMES]


def rises(groups, by):
    """The means rise from each group to the next, and every seed from the first to the last."""
    return (np.diff(np.mean(groups, axis=1)) > 0).all() and (groups[-1] - groups[0] > by).all()


def test_captions_loop_only_early_and_under_greedy_decoding(each_five):
    greedy, sampled = (curves(CAPTIONS, decoder, "endless") for decoder in ("greedy", "sampled"))
    assert greedy[:, 0].min() > 0.9 and sampled.max() < 0.1
    assert greedy[curves(CAPTIONS, "step") >= 100].max() < 0.01
    assert curves(CAPTIONS, "sampled", "right")[:, 0].max() < 0.01


def test_well_trained_molecule_models_loop_under_greedy_decoding_only(each_five):
    assert finals(MOLECULES, "success").min() > 0.6 and finals(MOLECULES, "success").max() < 0.8
    for setup in (MOLECULES, LONGER_MOLECULES):
        assert finals(setup, "endless", "greedy").mean() > 0.03
        assert finals(setup, "endless", "sampled").max() < 0.003


def test_the_chance_of_another_carbon_is_the_datas_and_does_not_feed_itself(each_five):
    task = Molecules()
    [carbon] = task.target_vocabulary.encode("C")
    opening = (task.train.target == carbon).cumprod(1).sum(1).numpy()
    in_data = np.maximum(opening - 3, 0).sum() / np.maximum(opening - 2, 0).sum()
    learned = finals(MOLECULES, "another_carbon")
    assert in_data == pytest.approx(0.8, abs=0.03) and learned.max() < 0.95
    assert learned[:, 2 : opening.max()].mean() == pytest.approx(in_data, abs=0.06)


def test_own_tokens_buy_aligned_recovery_and_the_teacher_buys_the_rest(each_five):
    def of(measure):
        return {name: finals(setup, measure) for name, setup in PRESETS.items()}

    for recovery in (of("self_fed_recovery"), of("self_fed_aligned_recovery")):
        assert (recovery["self-fed"] > recovery["forced"] + 0.02).all()
        assert (recovery["scheduled"] > recovery["forced"]).all()
    success, accuracy = of("success"), of("self_fed_aligned_accuracy")
    assert success["forced"].mean() > max(success[n].mean() for n in ("scheduled", "self-fed"))
    assert max(accuracy, key=lambda name: accuracy[name].mean()) == "forced, longer"
    for task in ("captions", "molecules"):
        assert regimes(task, "success")[2].max() < 0.1


def test_alignment_leaves_most_of_the_gap_on_reversal_and_little_on_words(each_five):
    def left(setup):
        return finals(setup, "aligned_gap") / finals(setup, "accuracy_gap")

    assert left(TRIAL["reversal"]).min() > 0.5 and left(CAPTIONS).min() > 0.8
    assert left(WORDS) == pytest.approx(0.25, abs=0.07) and left(TRANSFORMER).max() < 0.5


def test_repeats_fade_with_training(each_five):
    for decoder in ("greedy", "sampled"):
        repeats = curves(CAPTIONS, decoder, "repeats")
        assert rises([finals(LONGER, decoder, "repeats"), *repeats.T[[-1, 5, 3]]], by=0.3)


def test_a_planted_repeat_starts_no_loop_but_costs_an_object(each_five):
    for times in "23":
        assert finals(CAPTIONS, "planted", times, "endless").max() == 0
        assert finals(CAPTIONS, "planted", times, "says it again").max() < 0.05
        assert finals(CAPTIONS, "planted", times, "names the rest").max() < 0.05
    assert finals(CAPTIONS, "planted", "1", "names the rest").min() > 0.4


def test_drift_is_fluent_and_comes_from_the_prefix(each_five):
    own, forced = (finals(FORGETFUL, "drift", lane) for lane in ("self-fed", "forced"))
    planted = finals(FORGETFUL, "planted_invention")
    assert finals(CAPTIONS, "greedy", "invents").max() < 0.02
    assert finals(FORGETFUL, "drift", "fluent").min() > 0.98
    assert (own[:, -1] > own[:, 0] + 0.15).all() and (own[:, -1] > 2 * forced[:, -1]).all()
    assert (forced[:, -1] < forced[:, -2]).all()
    flawless = finals(FORGETFUL, "flawless_drift")
    innocent, excess = (flawless - forced).mean(0), (own - forced).mean(0)
    assert innocent[2:5].sum() > 0.45 * excess[2:5].sum() and innocent[-1] < 0.3 * excess[-1]
    assert (flawless[:, 2:5].mean(1) > forced[:, 2:5].mean(1) + 0.03).all()
    assert abs((planted - forced).mean(0))[:-1].max() < 0.05
    assert (forced[:, -1] + 0.15 < planted[:, -1]).all() and (planted[:, -1] < own[:, -1]).all()


@pytest.mark.parametrize("task", TRIAL)
def test_success_ends_no_lower_than_it_stood_at_update_300(task, each_five):
    success, steps = curves(TRIAL[task], "success"), curves(TRIAL[task], "step")
    assert (success[:, -1] >= success[steps == 300]).all()


def test_like_perplexities_hide_unlike_outputs(each_five):
    assert abs(finals(CAPTIONS, "forced_loss") - finals(WORDS, "forced_loss")).max() < 0.05
    assert (finals(CAPTIONS, "success") - finals(WORDS, "success")).min() > 0.35


def test_severity(each_five):
    assert rises([-finals(MOLECULES, "valid_by_length", n) for n in MOLECULE_LENGTHS], by=0.3)
    assert rises([-finals(MOLECULES, "valid_by_structure", n) for n in ("0", "1", "2", "3+")], 0.2)
    assert rises([finals(WORDS, "gap_by_length", n) for n in WORD_LENGTHS], by=0.05)
    short, *_, long = (finals(WORDS, "aligned_gap_by_length", n) for n in WORD_LENGTHS)
    assert (long > short).all()
    for setups in (WIDTHS, AMOUNTS):
        gaps = [finals(setup, "accuracy_gap") for setup in setups.values()]
        assert rises(gaps[::-1], by=0.05) and gaps[-1].min() > 0.05
        aligned = np.array([finals(setup, "aligned_gap") for setup in setups.values()])
        assert (aligned[0] > aligned[-1]).all() and aligned.min() > 0
        assert (aligned.mean(1) < np.mean(gaps, axis=1) / 2).all()


def test_on_reversal_scheduled_sampling_teaches_recovery_and_no_more(each_five):
    forced, scheduled, _ = regimes("reversal", "self_fed_recovery")
    assert (scheduled - forced).mean() > 0.05
    forced, scheduled, _ = regimes("reversal", "self_fed_aligned_recovery")
    assert (scheduled - forced).min() > 0.02
    forced, scheduled, _ = regimes("reversal", "edit_distance")
    assert abs(scheduled.mean() - forced.mean()) < np.ptp(forced)
    forced, scheduled, self_fed = regimes("reversal", "success")
    change = scheduled - forced
    assert change.min() < 0 < change.max() and abs(change.mean()) < 0.05
    assert self_fed.mean() < forced.mean() - 0.05


def test_on_pronunciation_it_changes_little(each_five):
    forced, scheduled, _ = regimes("pronunciation", "self_fed_recovery")
    assert 0 < (scheduled - forced).mean() < 0.03
    forced, scheduled, self_fed = regimes("pronunciation", "success")
    assert abs(scheduled - forced).max() < 0.03 and scheduled.mean() < forced.mean()
    assert (forced - self_fed).min() > 0.03


def test_where_many_outputs_are_right_it_wrecks_the_model(each_five):
    forced, scheduled, _ = regimes("captions", "success")
    assert forced.mean() == pytest.approx(0.9, abs=0.04) and forced.min() > 0.78
    assert scheduled == pytest.approx(0.45, abs=0.07)
    repeats = finals(CAPTIONS.under("scheduled"), "greedy", "repeats")
    assert repeats == pytest.approx(0.5, abs=0.08)
    forced, scheduled, self_fed = regimes("molecules", "success")
    assert forced == pytest.approx(0.7, abs=0.1) and scheduled.max() < 0.1
    assert self_fed.mean() < scheduled.mean()


def test_on_captions_every_measure_against_the_reference_rewards_the_worst_model(each_five):
    for measure in ("edit_distance", "accuracy_gap", "aligned_gap"):
        assert rises(regimes("captions", measure)[::-1], by=0.1)
    for measure in ("self_fed_recovery", "self_fed_aligned_recovery"):
        assert rises(regimes("captions", measure), by=0.04)
    assert finals(CAPTIONS.under("self-fed"), "accuracy_gap").max() < 0.02


def test_in_a_fixed_order_the_harm_is_gone_and_a_weak_model_gains_on_average(each_five):
    def change(setup):
        return finals(setup.under("scheduled"), "success") - finals(setup, "success")

    assert finals(ORDERED, "success").mean() > 0.98 and change(ORDERED).min() > -0.02
    assert change(ORDERED_FORGETFUL).mean() > 0.03 and np.ptp(change(ORDERED_FORGETFUL)) > 0.1


def test_training_longer_helps_and_sampling_does_not(each_five):
    right = finals(CAPTIONS, "greedy", "right")
    assert (finals(CAPTIONS, "sampled", "right") < right - 0.05).all()
    longer = finals(LONGER, "greedy", "right")
    assert (longer > right).all() and (1 - longer).mean() < (1 - right).mean() / 2


def test_two_passes_do_as_the_loop_does_and_neither_beats_forcing(each_five):
    setups = [TRANSFORMER.under(regime) for regime in ("forced", "scheduled", "two-pass")]
    for measure in ("success", "self_fed_recovery", "accuracy_gap", "aligned_gap"):
        _, loop, two_pass = (finals(setup, measure) for setup in setups)
        assert abs(loop.mean() - two_pass.mean()) < max(np.ptp(loop), np.ptp(two_pass))
    assert finals(setups[0], "accuracy_gap").min() > 0.05
    for setup in setups[1:]:
        for gap in ("accuracy_gap", "aligned_gap"):
            assert finals(setup, gap).mean() < finals(setups[0], gap).mean()
        assert finals(setup, "success").mean() < finals(setups[0], "success").mean()


def test_what_the_lessons_say_of_nine_seeds_in_ten():
    carbon = on_ten_seeds(lambda: finals(MOLECULES, "another_carbon"))
    assert (carbon[:, -1] < carbon[:, 4:12].mean(1) + 0.05).sum() == 9
    forced, scheduled, _ = on_ten_seeds(
        lambda: np.transpose(regimes("reversal", "self_fed_recovery"))
    ).T
    assert (scheduled > forced).sum() == 9
    right = on_ten_seeds(lambda: finals(CAPTIONS, "greedy", "right"))
    repeats = on_ten_seeds(lambda: finals(CAPTIONS, "greedy", "repeats"))
    assert (repeats > (1 - right) / 2).sum() == 9


def test_the_figures_of_stored_runs_say_so():
    for picture in (figures.severity(), figures.verdict("captions"), figures.remedies()):
        assert picture.get_supxlabel().startswith("Stored runs")


@pytest.mark.slow
def test_a_high_floor_beats_teacher_forcing_on_reversal_but_not_longer_training():
    def success(**settings):
        runs = (run(replace(TRIAL["reversal"], seed=seed, **settings)) for seed in SEEDS)
        return np.array([history[-1]["success"] for history in runs])

    gentle = success(floor=0.9, decay=0.5)
    assert (gentle > success(floor=1)).sum() >= 4
    assert abs((gentle - success(floor=1, steps=1250)).mean()) < 0.04


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_trained_model_lands_on_the_predicted_line(seed):
    twins = Twins()
    for epsilon in (0, 0.5, 1):
        model = EncoderDecoder(twins, width=16, seed=seed)
        options = {"feedback": "sample", "batch_size": 512, "learning_rate": 0.01, "seed": seed}
        Trainer(twins, model, epsilon=epsilon, **options).train(250)
        joint = twins.joint(model)
        assert (joint[0, 1] + joint[1, 0]).item() == pytest.approx((1 - epsilon) / 2, abs=0.03)
