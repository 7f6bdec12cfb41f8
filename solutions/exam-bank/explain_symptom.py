"""A case for the clinic."""

from course_utils.assess import Draw, Question, Variant, explain

JOBS = [
    "rewrites postal addresses in a standard form",
    "spells out sums of money",
    "turns dates into another calendar's",
    "writes names in Morse code",
]


def draw(rng: Draw) -> Variant:
    good, poor = rng.whole(91, 96), rng.whole(52, 64)
    cases = {
        "a leak": (
            "Its held-out forced accuracy was 99.9% after a few dozen updates. In free runs only "
            f"{rng.whole(4, 9)}% of the tokens are right, from the very first on. A few true "
            "tokens to start with do not help.",
            "the forced path can see the token that it predicts, through a missing shift or mask",
            "exposure bias cannot spoil the first token, and honest learning is not so fast",
            "change a later target token, and see whether an earlier forced prediction moves",
        ),
        "two paths that disagree": (
            f"Its held-out forced accuracy is {good}%, at the first token too, and no forced "
            "prediction moves when later targets are changed. In free runs, the first token is "
            f"right only {poor - 30}% of the time.",
            "training and serving disagree, as in their start token or their preprocessing",
            "the first token has no prefix of its own, so both runs should give the same there, "
            "and a leak has been ruled out",
            "give both paths the same source and prefix, and compare their probabilities and "
            "their inputs",
        ),
        "compounding": (
            f"Its held-out forced accuracy is {good}% at every position, and its two paths agree "
            "on any prefix. Free runs are as good at the first token, and fall steadily to "
            f"{poor}% at the last, also after alignment. Its null model, which is scored against "
            "its own samples, hardly falls.",
            "its errors compound, which is exposure bias",
            "the forced run stays good at the same positions, and a mismatch, misalignment and "
            "the null do not explain the fall",
            "hand over after a true prefix, or plant one error, and see it fall below the forced "
            "control",
        ),
        "a weak model": (
            f"Its held-out forced accuracy is about {poor + 2}% and its self-fed accuracy about "
            f"{poor}%, early and late in the outputs alike. Its two paths agree on any prefix.",
            "it is undertrained or too small",
            "it is nearly as bad on true prefixes, so its own prefix explains almost nothing",
            "train for longer, and see both accuracies rise together",
        ),
    }
    case, cause, evidence, test = cases[rng.variant]
    part = explain(
        "case_report",
        "In four or five sentences, give your diagnosis, your reasons, and one test that would "
        "confirm it.",
        f"The likeliest cause is that {cause}. I think so because {evidence}. To confirm it, I "
        f"would {test}.",
        {
            "the likeliest cause": cause,
            "evidence that tells it from another cause": evidence,
            "a test, and what it would show": test,
        },
    )
    return Variant(
        f"A model {rng.pick(JOBS)}, so each source has one right output. Its users complain. "
        f"{case}",
        [part],
    )


QUESTION = Question(
    title="A patient",
    kind="explain",
    lessons=["14"],
    minutes=8,
    judgement_points=3,
    draw=draw,
    variants=["a leak", "two paths that disagree", "compounding", "a weak model"],
)
