"""Two steps of a rollout tell more than one."""

from course_utils.assess import Draw, Question, Variant, number, table


def draw(rng: Draw) -> Variant:
    (sharp, calm), small, large = rng.names(2), rng.number(0.1, 0.3), rng.number(0.35, 0.7)
    grows, shrinks, every = rng.whole(12, 19) / 10, rng.whole(3, 8) / 10, rng.whole(3, 4)

    def error(steps: int) -> float:
        return small * sum(grows**at for at in range(steps))

    rows = [
        [sharp, f"{small:.3f}", f"{error(2):.3f}"],
        [calm, f"{large:.3f}", f"{large * (1 + shrinks):.3f}"],
    ]
    text = (
        "Two models forecast the temperature of a greenhouse. At each step, a model multiplies the error in its input by a fixed factor. It then adds a fixed error of its own, always in the same direction. Each model has its own factor and its own added error. A rollout starts from the true temperature.\n\n"
        + table(["model", "error after step 1", "error after step 2"], sorted(rows))
    )
    later = number(
        "fifth_step_error",
        f"What is the error of {sharp} after step 5 of a rollout?",
        error(5),
        [
            f"Step 1 shows the added error, {small}. So the factor is ({error(2):.3f} − {small}) / {small} = {grows}",
            f"The next errors are {error(3):.3f}, {error(4):.3f} and {error(5):.3f}",
        ],
        {
            "You have let the error grow by the same amount at each step.": small
            + 4 * small * grows,
            "Part of the rise at step 2 is the added error, so the factor is smaller than this.": small
            * (1 + grows) ** 4,
        },
        roundings=8,
    )
    level = number(
        "long_run_error",
        "In a very long rollout, the error of one of these models approaches a limit. What is that limit?",
        large / (1 - shrinks),
        [
            f"The factor of {calm} is {shrinks}, which is below 1",
            f"At the limit, e = {shrinks} × e + {large}. So e = {large / (1 - shrinks):.3f}",
        ],
        {
            "The model adds a new error at every step, so the error does not fall to 0.": 0,
            "The error still rises after step 2.": large * (1 + shrinks),
        },
        roundings=4,
    )
    hidden = number(
        "largest_seen_error",
        f"A validation test feeds the true temperature to steps 1, {1 + every}, {1 + 2 * every} and so on. The other steps are self-fed. What is the largest error that {sharp} shows in this test, however long it runs?",
        error(every),
        [
            f"Each true input removes all the earlier error. So the largest error is that after {every} steps, {error(every):.3f}"
        ],
        {
            "The step that is fed the true temperature starts again with no error in its input.": error(
                every + 1
            ),
            "The steps between the true inputs are self-fed.": small,
        },
        roundings=4,
    )
    return Variant(text, [later, level, hidden])


QUESTION = Question(
    title="Two forecasts for a greenhouse",
    kind="by hand",
    lessons=["17"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
