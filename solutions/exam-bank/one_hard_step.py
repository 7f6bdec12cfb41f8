"""A forced score that hides one hard step."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    steps, fork = rng.whole(9, 16), rng.whole(2, 5)
    forced = round((steps - 1 + rng.number(0.2, 0.7)) / steps, 3)
    chance = steps * forced - (steps - 1)
    alone = (fork - 1 + chance * (steps - fork + 1)) / steps
    text = f"A model writes a train's route as a list of {steps} stations. At step {fork}, the railway divides into branches that have no station in common, and the model must choose one. Before that step, the model is always right. After that step, it always writes the station that follows the station that it was fed. It decodes greedily, and its forced token accuracy is {forced}. Do not count end tokens. Give each answer as a number from 0 to 1."
    routes = number(
        "routes_right",
        "What fraction of its self-fed routes are entirely right?",
        chance,
        [
            f"In a forced run, {steps - 1} steps are always right. So the hard step is right with probability {steps} × {forced} − {steps - 1} = {chance:.3f}",
            "A route is right exactly when that step is right",
        ],
        {
            "You have spread the errors over all the steps, but they are all at one step.": forced
            ** steps,
            "You have given the forced token accuracy.": forced,
        },
        roundings=2,
    )
    tokens = number(
        "stations_right",
        "What is its self-fed token accuracy, by position?",
        alone,
        [
            f"The steps before step {fork} are always right. The other {steps - fork + 1} are right only on the right branch",
            f"({fork - 1} + {chance:.3f} × {steps - fork + 1}) / {steps} = {alone:.3f}",
        ],
        {
            "The stations before the choice are right on every route.": chance,
            "The station at the choice itself is wrong on a wrong branch.": (
                fork + chance * (steps - fork)
            )
            / steps,
        },
        carried=f"({fork - 1} + routes_right * {steps - fork + 1}) / {steps}",
        roundings=2,
    )
    return Variant(text, [routes, tokens])


QUESTION = Question(
    title="Where the railway divides",
    kind="by hand",
    lessons=["13"],
    minutes=6,
    judgement_points=2,
    draw=draw,
)
