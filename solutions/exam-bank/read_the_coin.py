"""Tell from two counts how a program tosses its coins."""

from course_utils.assess import Draw, Question, Variant
from course_utils.bank.lineup import Lineup


def draw(rng: Draw) -> Variant:
    epsilon, steps = rng.pick([rng.number(0.6, 0.75), rng.number(0.25, 0.4)]), rng.whole(3, 5)

    def counts(chance: float, coins: int) -> list[str]:
        return [f"{100 * chance:.0f}", f"{100 * chance**coins:.1f}"]

    programs = Lineup(
        rng,
        {
            "right": (
                counts(epsilon, steps - 1),
                f"A share ε of its inputs are true, and all {steps - 1} coins give true tokens with probability ε to the power {steps - 1}.",
            ),
            "swapped": (
                counts(1 - epsilon, steps - 1),
                "A share 1 − ε of its inputs are true, and its second figure is a power of that share.",
            ),
            "one coin": (
                counts(epsilon, 1),
                "Both of its figures equal ε, so the steps of a target all get the same kind of input.",
            ),
            "both": (
                counts(1 - epsilon, 1),
                "Both of its figures equal 1 − ε, so it has one coin for a target, and uses it with the opposite meaning.",
            ),
            "no coin": (counts(1, 1), "It always feeds the true token."),
        },
    )
    text = (
        f"Five programs should each run scheduled sampling at ε = {epsilon}, with a new coin for every step after the first. We test them on very many targets of {steps} steps, and record which inputs came from the teacher. The first step is fed the start token, so we do not count it.\n\n"
        + programs.table(
            "program", "inputs from the teacher, %", "targets with every input from the teacher, %"
        )
    )
    return Variant(
        text,
        [
            programs.which("sound_coins", "Which program works as it should?", "right"),
            programs.which(
                "swapped_coins",
                "Which program has a coin for every step, but treats ε as the probability of the model's own token?",
                "swapped",
            ),
            programs.which(
                "single_coin",
                "Which program uses ε correctly, but tosses only one coin for a whole target?",
                "one coin",
            ),
        ],
    )


QUESTION = Question(
    title="Five programs toss coins",
    kind="read a result",
    lessons=["03"],
    minutes=5,
    judgement_points=3,
    draw=draw,
)
