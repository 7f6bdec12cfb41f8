"""Choose a cure by what is at hand."""

from course_utils.assess import Draw, Question, Variant, explain


def draw(rng: Draw) -> Variant:
    share = rng.whole(35, 65)
    cases = {
        "a judge": (
            f"A model writes crossword grids, and {share}% of them are legal. A quick program can "
            "tell whether a finished grid is legal, but not what should come next in an "
            "unfinished one. There is no better model.",
            "REINFORCE with the checker as its reward and the forced loss as an anchor, since "
            "only whole outputs can be judged",
            "the reward may be hacked by a few easy grids, so count the different ones",
        ),
        "a larger model": (
            f"A small model writes knitting patterns on a phone, and {share}% of them can be "
            "knitted. Only a person can check a pattern, and this is slow. A far larger model with the same "
            "vocabulary is nearly always right, but is too slow for the phone.",
            "distillation from the large model, on the small one's own prefixes or with the "
            "reverse KL, since it gives fitting targets for any prefix",
            "the reverse KL may cost variety, and sampling makes each update slower",
        ),
        "real numbers": (
            "A model predicts a furnace's temperatures one second ahead almost perfectly. Run on "
            f"its own output for ten minutes, it reaches impossible values in {share}% of its "
            "runs. There are plenty of recordings, but no simulator and no better model.",
            "noise on the inputs with clean targets, or training through the rollout, since the "
            "model must learn to shrink errors in its input",
            "the error one step ahead will get worse, and too much noise shortens the good "
            "forecast",
        ),
        "an expert": (
            "A model learned to route parcels, move by move, from recordings of a planner. It "
            f"delivers {share}% of them, and gets lost after a first wrong move. The planner is "
            "too slow for daily use, but gives the best move from any state.",
            "DAgger, since the planner can label the states that the model itself reaches",
            "each label costs the planner's time, and forced accuracy may fall without any harm",
        ),
    }
    case, cure, risk = cases[rng.variant]
    fair = "whole free runs on held-out cases, over several seeds, against longer training for the same time or another way of decoding"
    part = explain(
        "cure_proposal",
        "In four or five sentences, propose one change to the training, and say how you would "
        "judge it.",
        f"I would try {cure}. One thing to watch is that {risk}. I would compare {fair}.",
        {
            "a cure that suits what the team has, and why": cure,
            "a cost or a risk of that cure": risk,
            "a fair comparison": fair,
        },
    )
    return Variant(
        f"{case} The team trained its model by teacher forcing, and has checked that there is no bug.",
        [part],
    )


QUESTION = Question(
    title="Prescribe a cure",
    kind="explain",
    lessons=["17", "18", "19"],
    minutes=8,
    judgement_points=3,
    draw=draw,
    variants=["a judge", "a larger model", "real numbers", "an expert"],
)
