import itertools

import numpy as np


def expected_errors(slip, stay, steps):
    moves = np.array([[1 - slip, slip], [1 - stay, stay]])
    return sum(np.linalg.matrix_power(moves, t)[0, 1] for t in range(1, steps + 1))


def loop_length(table):
    after, token = table.argmax(1), 0
    for _ in table:
        token = after[token]
    if token == len(table) - 1:
        return 0
    cycle = {token}
    for _ in table:
        token = after[token]
        cycle.add(token)
    return np.int64(len(cycle))


def first_fatal(text):
    depths = list(itertools.accumulate((c == "(") - (c == ")") for c in text))
    if -1 in depths:
        return depths.index(-1)
    return len(text) if depths[-1] else -1
