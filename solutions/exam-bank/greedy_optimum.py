"""What scheduled sampling aims at when the model's own tokens are greedy."""

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    gg, gs, sg, ss = (rng.whole(*span) for span in ((55, 90), (5, 20), (4, 15), (20, 40)))
    epsilon, size = rng.number(0.2, 0.7), gg + gs + sg + ss
    from_teacher, then_stop = epsilon * (gg + gs) / size, (gs + ss) / size
    fed_go = from_teacher + 1 - epsilon
    both = epsilon * gs / size + (1 - epsilon) * then_stop
    text = (
        "A robot's commands have two words. The data has this many of each command:\n\n"
        + table(["go go", "go stop", "stop go", "stop stop"], [[gg, gs, sg, ss]])
        + f"\n\nA model with no source is trained on this data by scheduled sampling, at a fixed ε = {epsilon}. It chooses its own tokens **greedily**, so its own first word is always “go”. Training reaches the optimum. Count two cases separately: step 2 is fed either by the teacher or by the model."
    )
    fed = number(
        "fed_go_share",
        "In what fraction of the training examples is step 2 fed “go”?",
        fed_go,
        [
            f"The teacher gives it in {epsilon} × {gg + gs} / {size} = {from_teacher:.3f} of the examples, and the model in {1 - epsilon:.2f}. The sum is {fed_go:.3f}"
        ],
        {
            "You have counted only the teacher's tokens.": from_teacher,
            "A greedy model says “go” every time, and not only as often as the data does.": (
                gg + gs
            )
            / size,
        },
        roundings=2,
    )
    after_go = number(
        "stop_after_go",
        "What probability does the trained model give “stop” at step 2, when it is fed “go”?",
        both / fed_go,
        [
            f"Step 2 is fed “go” and has the target “stop” in {epsilon} × {gs} / {size} + {1 - epsilon:.2f} × {gs + ss} / {size} = {both:.3f} of the examples",
            f"{both:.3f} / {fed_go:.3f} = {both / fed_go:.3f}",
        ],
        {
            "You have used the formula for sampled tokens.": epsilon * gs / (gg + gs)
            + (1 - epsilon) * then_stop,
            "You have not divided by how often step 2 is fed “go”.": both,
        },
        carried=f"{both:.6f} / fed_go_share",
        roundings=4,
    )
    after_stop = number(
        "stop_after_stop",
        "What probability does it give “stop” at step 2, when it is fed “stop”?",
        ss / (sg + ss),
        [
            f"Only the teacher ever feeds “stop”, so the model learns the data's own share: {ss} / {sg + ss} = {ss / (sg + ss):.3f}"
        ],
        {
            "You have mixed in the model's own tokens, but its first word is never “stop”.": epsilon
            * ss
            / (sg + ss)
            + (1 - epsilon) * then_stop
        },
        roundings=2,
    )
    return Variant(text, [fed, after_go, after_stop])


QUESTION = Question(
    title="Scheduled sampling with greedy tokens",
    kind="by hand",
    lessons=["12"],
    minutes=9,
    judgement_points=3,
    draw=draw,
)
