"""A greedy free run."""

from course_utils.assess import Draw, Fault, Question, Variant, mend

FAULTS = {
    "the state is dropped": Fault(
        "scores, state = step(fed, state)",
        "scores, new_state = step(fed, state)",
        "scores, new_state = step(fed, state)\n        state = new_state",
        "The new state was thrown away, so every step began from the first.",
    ),
    "nothing is fed back": Fault(
        "        fed = token\n",
        "",
        "        fed = output[-1]\n",
        "Every step was fed the start token, and never the token before.",
    ),
    "the wrong first input": Fault(
        "output, fed = [], start",
        "output, fed = [], pad",
        "output = []\n    fed = start",
        "The first step was fed padding, which it never was in training.",
    ),
    "one token too many": Fault(
        "len(output) < limit",
        "len(output) <= limit",
        "len(output) <= limit - 1",
        "A run that never ended went one token past the limit.",
    ),
    "it never stops": Fault(
        "token == end",
        "token == pad",
        "token in [end]",
        "It waited for padding, which is never chosen, and ran on past the end token.",
    ),
}


def trial(answer):
    def step(fed, state):
        state = (31 * state + 17 * fed + 7) % 1009
        return [
            (state * (token + 3) ** 3 + 59 * token) % 1013 + token / 100 for token in range(12)
        ], state

    return [answer(step, state) for state in range(120)]


def draw(rng: Draw) -> Variant:
    start, limit = rng.whole(0, 11), rng.whole(6, 14)
    end = (start + rng.whole(4, 6)) % 12  # so that the example runs for a few steps
    pad = (end + rng.whole(1, 5)) % 12
    program = f"""
def greedy_output(step, state):
    pad, start, end, limit = {pad}, {start}, {end}, {limit}
    output, fed = [], start
    while len(output) < limit:
        scores, state = step(fed, state)
        allowed = [each for each in range(len(scores)) if each != pad]
        token = max(allowed, key=lambda each: scores[each])
        if token == end:
            break
        output.append(token)
        fed = token
    return output
"""
    text = (
        "This function is a greedy free run. `step(fed, state)` takes the id that is fed and the "
        "decoder's state, and gives a list with a score for each id, and the next state. Padding has "
        f"the id {pad}, the start token {start} and the end token {end}.\n\nThe run writes the "
        "likeliest id that is not padding. It stops at the end token, which it leaves out, or when it "
        f"has written {limit} ids."
    )
    example = f"""
def toy_step(fed, state):
    print("fed", fed, "in state", state)
    return [each == (fed + 1) % 12 for each in range(12)], state + 1


def never_ending_step(fed, state):
    return [each == {(start + 1) % 12} for each in range(12)], state


print(greedy_output(toy_step, 0))
print(greedy_output(never_ending_step, 0))
"""
    return Variant(
        text, [mend("greedy_output", program, FAULTS[rng.variant], example=example, trial=trial)]
    )


QUESTION = Question(
    title="A free run that goes wrong",
    kind="mend a program",
    lessons=["08"],
    minutes=8,
    judgement_points=3,
    draw=draw,
    variants=list(FAULTS),
)
