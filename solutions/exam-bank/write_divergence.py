"""Both directions of the KL divergence in one loss."""

from course_utils.assess import Draw, Question, Variant, function


def trial(answer, pad):
    teacher = [[0.9, 0.09, 0.01], [0.2, 0.3, 0.5], [0.5, 0.49, 0.01], [0.1, 0.1, 0.8]]
    student = [[0.2, 0.2, 0.6], [0.98, 0.01, 0.01], [0.05, 0.05, 0.9], [0.7, 0.2, 0.1]]
    return [
        answer(teacher[:steps], student[:steps], [70, 0, 71, pad][:steps]) for steps in (1, 2, 4)
    ]


def draw(rng: Draw) -> Variant:
    pad, weight = rng.whole(3, 59), rng.pick([rng.number(0.1, 0.4), rng.number(0.6, 0.9)])
    mix = f"{weight} * forward + {1 - weight:.2f} * reverse"
    solution = f"""
def blended_kl(teacher, student, tokens):
    losses = []
    for p, q, token in zip(teacher, student, tokens):
        if token != {pad}:
            forward = sum(a * math.log(a / b) for a, b in zip(p, q))
            reverse = sum(b * math.log(b / a) for a, b in zip(p, q))
            losses.append({mix})
    return sum(losses) / len(losses)
"""
    text = (
        f"A team distils a model with both directions of the KL divergence. The loss at one position is {weight} × the forward KL, plus {1 - weight:.2f} × the reverse KL.\n\n"
        f"`tokens` is the list of ids in one sequence, and the id {pad} is padding. `teacher` and `student` each hold one list of probabilities for each position. No probability is 0."
    )
    part = function(
        "blended_kl",
        "Write `blended_kl`, which returns the mean loss over the positions that are not padding.",
        solution,
        [
            "The forward KL weights each log-ratio by the teacher's probability, and the reverse KL by the student's",
            "Leave the padding out of both the sum and the count",
        ],
        {
            "You have swapped the two directions.": solution.replace(
                mix, f"{weight} * reverse + {1 - weight:.2f} * forward"
            ),
            "You have scored the padding.": solution.replace(f"token != {pad}", "True"),
            "You have counted the padding in the divisor.": solution.replace(
                "len(losses)", "len(tokens)"
            ),
        },
        example=f"print(blended_kl([[0.9, 0.1], [0.5, 0.5]], [[0.6, 0.4], [0.2, 0.8]], [70, {pad}]))",
        trial=trial,
        given={"pad": pad},
    )
    return Variant(text, [part])


QUESTION = Question(
    title="Both directions at once", kind="write a function", lessons=["18"], minutes=7, draw=draw
)
