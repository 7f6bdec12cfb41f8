"""What a reward really pays for."""

from course_utils.assess import Draw, Question, Variant, number


def draw(rng: Draw) -> Variant:
    p, facts = rng.whole(780, 900) / 1000, rng.whole(11, 24)
    full, bonus = p**facts, (1 - p**facts) / facts
    length = max(range(facts + 1), key=lambda count: count * p**count)
    best = length * p**length
    text = f"A model writes reports on football matches. A full report states {facts} facts. Each fact that the model states is true with probability {p}, independently of the others. Training cannot change that probability. It can change only how many facts the model states, from none to all. A report with no facts is called empty. REINFORCE finds the number with the highest mean reward."
    gain = number(
        "rise_in_reward",
        "The reward is 1 if a report has no false fact, and 0 otherwise. The model starts by writing full reports. By how much can training raise its mean reward?",
        1 - full,
        [
            f"A full report earns {p} to the power {facts}, which is {full:.3f}",
            f"An empty report has no false fact, so it earns 1. The rise is {1 - full:.3f}",
        ],
        {
            "You have given the mean reward at the start.": full,
            "The model may state no fact at all.": p - full,
        },
        roundings=2,
    )
    price = number(
        "break_even_bonus",
        "The team adds a bonus to that reward for every fact stated, whether it is true or false. Which bonus per fact gives a full report the same mean reward as an empty report?",
        bonus,
        [
            f"The {facts} bonuses must make up the difference: {1 - full:.3f} / {facts} = {bonus:.3f}"
        ],
        {
            "You have given the bonus for the whole report.": 1 - full,
            "A full report also earns some of the first reward.": 1 / facts,
        },
        carried=f"rise_in_reward / {facts}",
        roundings=1.2,
    )
    optimum = number(
        "best_mean_reward",
        "The team tries another reward instead. A report with no false fact earns its number of facts, and any other report earns 0. What is the highest mean reward that training can reach? You may try several lengths of report.",
        best,
        [
            f"A report of n facts earns n × {p} to the power n, on average",
            f"Try several values of n. The best is {length}, which earns {best:.3f}",
        ],
        {
            "A shorter report earns more than a full one.": facts * full,
            "You have given the number of facts, and not the reward.": length,
        },
        roundings=12,
    )
    return Variant(text, [gain, price, optimum])


QUESTION = Question(
    title="What the reward pays for",
    kind="by hand",
    lessons=["19"],
    minutes=9,
    judgement_points=3,
    draw=draw,
)
