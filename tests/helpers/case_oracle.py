"""More of exam_oracle.py: a function for each question, which gets its text and what it asks.

Where the bank uses a formula, these search, count or simulate.
"""

import itertools
import math
import re
from statistics import fmean

import numpy as np

from tests.helpers.wording import found, lowest, numbers, only, rows


def smallest_at(function, low=1e-9, high=1 - 1e-9):
    for _ in range(100):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if function(left) < function(right) else (left, high)
    return low


def best_share(cases):
    """The q with the lowest loss, given each case's weight and whether its target is q's token."""
    return smallest_at(lambda q: -sum(w * math.log(q if hit else 1 - q) for w, hit in cases))


def kl(first, second):
    return float(np.dot(first, np.log(first) - np.log(second)))


def by_words(text, asks, tests):
    """`tests` has the test of a row, under the words that ask for it."""
    keys = []
    for ask in asks:
        (test,) = (test for words, test in tests.items() if words in ask)
        keys.append(only(text, test))
    return keys


def stuck_ratio(text, asks):
    first, factor, floor = found("ε = # in the first.*by #,.*below #", text)
    return [
        lambda update, batches, epochs: [
            update(batch, max(floor, first * factor**k)) for k in range(epochs) for batch in batches
        ]
    ]


def read_the_coin(text, asks):
    epsilon, steps = found("ε = #,.*of # steps", text)

    def program(chance, coins):
        wanted = 100 * chance, 100 * math.prod([chance] * coins)
        return only(text, lambda *cells: np.allclose(cells, wanted, atol=0.06))

    return program(epsilon, steps - 1), program(1 - epsilon, steps - 1), program(epsilon, 1)


def unequal_ratios(text, asks):
    def at(epsilon):
        return lambda *cells: np.polyval(np.polyfit(cells[::2], cells[1::2], 1), epsilon)

    (cells,) = (cells for name, *cells in rows(text) if f" {name} " in asks[0])
    return at(0)(*cells), lowest(text, at(0)), lowest(text, at(1))


def eight_scores(text, asks):
    def gap(targets, counted):
        scores = {
            fed: score
            for whose, fed, how, score in rows(text)
            if targets in whose and counted in how
        }
        return scores["the target's tokens"] - scores["its own tokens"]

    aligned = gap("real", "aligned")
    return gap("real", "position") - aligned, aligned - gap("samples", "aligned")


def from_recovery(text, asks):
    outputs, steps, clean, first, recovery = numbers(text)[:5]

    def accuracy(recovery):
        wrong = (outputs - clean) * (1 + (1 - recovery) * (steps - first))
        return 1 - wrong / (outputs * steps)

    return clean / outputs, accuracy(recovery), accuracy(1)


def impossible_report(text, asks):
    def is_impossible(decoding, forced, own, forced_exact, own_exact):
        assert forced >= forced_exact and own >= own_exact
        return decoding == "greedy" and forced_exact != own_exact

    return only(text, is_impossible), lowest(text, lambda *c: 0 if is_impossible(*c) else -c[-1])


def write_window(text, asks):
    pad, window = numbers(text)

    def recovery(said, target):
        hits, real = np.equal(said, target), np.array(target) != pad
        failed = (~hits & real).cumsum(1) > 0
        since = failed.cumsum(1) - 1
        return hits[real & (since >= 1) & (since <= window)].mean()

    return [recovery]


def mend_validation(text, asks):
    start, end, limit = map(int, numbers(text))

    def score(next_token, pairs):
        hits = []
        for source, target in pairs:
            fed = [start]
            for step, token in enumerate(target):
                fed += [None if step >= limit or end in fed else next_token(source, fed)]
                hits.append(fed[-1] == token)
        return fmean(hits)

    return [score]


def attention_step(text, asks):
    states = np.array([row[1:] for row in rows(text)])
    weights = np.exp(states @ np.multiply(found(r"\(#, −#\)", text), [1, -1]))
    return weights[0] / weights.sum(), np.average(states[:, 0], weights=weights)


def two_error_rates(text, asks):
    target, said = (each.split() for each in re.findall("`(.*?)`", text))
    sounds, misplaced, edits = numbers(text)[:3]
    distances = np.add.outer(range(len(said) + 1), range(len(target) + 1))
    for (i, a), (j, b) in itertools.product(enumerate(said), enumerate(target)):
        distances[i + 1, j + 1] = min(
            distances[i, j + 1] + 1, distances[i + 1, j] + 1, distances[i, j] + (a != b)
        )
    wrong = sum(a != b for a, b in itertools.zip_longest(said, target))
    return np.array([misplaced + wrong, edits + distances[-1, -1]]) / (sounds + len(target))


def long_and_short(text, asks):
    short, long = found("of # tokens.*of # tokens", text)
    return (
        only(text, lambda a, b, c, d: 0.9 < b / a < 1.1 and 0.9 < d / c < 1.1),
        only(text, lambda a, b, c, d: d / c > 1.5 * b / a),
        (numbers(asks[2])[0] ** (1 / short)) ** long,
    )


def which_control(text, asks):
    updates, length = found("after # updates.*of # tokens", text)
    first = [updates, "true, with a planted repeat", length, "greedy"]

    def changes_only(column, fits):
        return lambda *cells: (
            fits(cells[column]) and all(cells[at] == first[at] for at in range(4) if at != column)
        )

    return by_words(
        text,
        asks,
        {
            "same words twice": changes_only(1, lambda prefix: prefix == "true"),
            "less likely token": changes_only(3, lambda decoding: decoding == "sampling"),
            "not finished learning": changes_only(0, lambda more: more > updates),
        },
    )


def lasting_error(text, asks):
    slip, stay = numbers(text)
    chain = np.array([[1 - slip, slip], [1 - stay, stay]])
    control, planted = (chain @ chain)[:, 1]
    return planted, planted - control, np.linalg.matrix_power(chain, 1000)[0, 1]


def greedy_optimum(text, asks):
    (counts,), epsilon = rows(text), found("ε = #", text)
    assert sum(counts[:2]) > sum(counts[2:])
    cases = {"go": [], "stop": []}
    for (first, second), count in zip(itertools.product(cases, cases), counts, strict=True):
        for fed, chance in ((first, epsilon), ("go", 1 - epsilon)):
            cases[fed].append((chance * count / sum(counts), second == "stop"))
    return sum(weight for weight, _ in cases["go"]), *map(best_share, cases.values())


def four_causes(text, asks):
    assert all(forced > by_position + 15 for _, forced, by_position, *_ in rows(text))
    return by_words(
        text,
        asks,
        {
            "harmless": lambda forced, _, own, *more: forced - own < 5,
            "missing": lambda forced, _, own, best, *more: best - own < 5 and forced - best > 15,
            "shortcut": lambda forced, _, own, best, blanks, planted: blanks > own + 10,
            "compounding": lambda forced, _, own, best, blanks, planted: (
                blanks < own and planted > 15 and best > own + 15
            ),
        },
    )


def shift_and_mask(text, asks):
    def unread(*cells):
        """How far before its target the tokens lie that position 10 cannot read."""
        fed, reach, target = (
            eval(cell.split(" ", 1)[1].replace("−", "-"), {"t": 10}) for cell in cells
        )
        read = {position + fed - 10 for position in range(reach + 1)}
        return {target - token for token in range(target + 1) if token not in read}

    return [
        only(text, lambda *cells, w=wanted: unread(*cells) == w) for wanted in (set(), {0}, {0, 1})
    ]


def two_passes(text, asks):
    epsilon, slip, stay = numbers(text)[:3]

    def fed_wrong(after_an_error):
        total = 0
        for errs_1, own_2, errs_2, own_3 in itertools.product([True, False], repeat=4):
            risk = after_an_error if errs_1 and own_2 else slip
            events = zip(
                (errs_1, own_2, errs_2, own_3), (slip, 1 - epsilon, risk, 1 - epsilon), strict=True
            )
            total += (errs_2 and own_3) * math.prod(
                p if happens else 1 - p for happens, p in events
            )
        return total

    return fed_wrong(slip), fed_wrong(stay)


def mend_two_passes(text, asks):
    start, epsilon = found("token is #, and ε is #", text)

    def loss(predict, loss_of, target, draws):
        guesses = predict([start, *target][:-1])
        later = np.where(np.array(draws[1:]) < epsilon, target[:-1], guesses[:-1])
        return loss_of([start, *later], target)

    return [loss]


def one_hard_step(text, asks):
    steps, fork, forced = numbers(text)[:3]
    lost = (1 - forced) * steps
    return 1 - lost, fmean(1 - lost * (step >= fork) for step in range(1, int(steps) + 1))


def six_patients(text, asks):
    changed = found(r"change `target\[#\]", text)

    def is_sound(loss, later, other, row):
        return row > changed and loss < min(later, other) - 1

    return by_words(
        text,
        asks,
        {
            "can see the token": lambda loss, later, other, row, step: row <= changed,
            "shifted twice": lambda loss, later, *more: later < loss,
            "never receives": lambda loss, later, other, row, step: (
                row > changed and abs(other - loss) < 0.02 and loss < later
            ),
            "start token": lambda *cells: is_sound(*cells[:4]) and cells[4] == "row 0",
            "hidden state": lambda *cells: is_sound(*cells[:4]) and cells[4] == "row 1",
        },
    )


def read_the_probe(text, asks):
    def model(holds):
        return only(text, lambda *cells: holds(*np.array([numbers(cell) for cell in cells]).T))

    return (
        model(lambda probe, control: probe[0] != control[0]),
        model(lambda probe, control: probe[0] == control[0] and probe[2] < control[2] - 10),
        model(lambda probe, control: control[2] < control[0] - 10),
    )


def flattering_scores(text, asks):
    def is_padded(padding, reported, real):
        return abs(np.average([100, real], weights=[padding, 100 - padding]) - reported) < 1

    reported, padding = found("reports #%.*fills #%", asks[2])
    return (
        only(text, lambda padding, reported, forced, own: is_padded(padding, reported, own)),
        only(text, lambda padding, reported, forced, own: is_padded(padding, reported, forced)),
        1 - (100 - reported) / (100 - padding),
    )


def mend_stopping(text, asks):
    start, end = map(int, numbers(text))

    def loss(next_p, target, coins):
        fed = [start]
        for token, coin in zip(target[: target.index(end)], coins, strict=False):
            fed.append(token if coin else int(np.argmax(next_p(fed[-1]))))
        return -fmean(math.log(next_p(a)[b]) for a, b in zip(fed, target, strict=False))

    return [loss]


def training_logs(text, asks):
    tokens, _, limit = numbers(text)[:3]
    return by_words(
        text,
        asks,
        {
            "had to predict": lambda loss, length, first, *exact: loss < 0.2 and first < 10,
            "end token": lambda loss, length, first, *exact: length == limit and first > 90,
            "never changed": lambda loss, *more: abs(loss - math.log(tokens)) < 0.1,
            "padding": lambda *cells: cells[-1] != cells[-2],
        },
    )


def mend_context(text, asks):
    pad, start = map(int, numbers(text))

    def logits(encoder, decoder, source, target):
        import torch

        inputs = target.roll(1, 1)
        inputs[:, 0] = start
        return decoder(
            inputs, torch.stack([encoder(row[row != pad][None])[0, -1] for row in source])
        )

    return [logits]


def what_search_can_do(text, asks):
    _, clips, _, model_errors = numbers(text)
    short, cheap, long, dear = numbers(asks[1])
    return (
        1 - model_errors / clips,
        smallest_at(lambda alpha: abs(cheap * long**alpha / (dear * short**alpha) - 1), 0, 2),
        smallest_at(lambda log_p: abs(log_p / long + cheap / short), -100, 0),
    )


def fatal_token(text, asks):
    letters, p = zip(*rows(text), strict=True)
    bad = letters.index(re.search(r"token (\w) makes", text)[1])
    p = np.exp(np.log(p) / found("temperature of #", text))
    p /= p.sum()
    return p[bad], math.prod([1 - p[bad]] * found("has # such", asks[1])), p[p > p[bad]].sum()


def mend_beam(text, asks):
    width, steps, end = map(int, numbers(text))

    def search(next_p):
        def chance(output):
            return math.prod(next_p(output[:at])[token] for at, token in enumerate(output))

        beam = [[]]
        for _ in range(steps):
            longer = [[*each, token] for each in beam if end not in each for token in next_p(each)]
            beam = sorted(longer + [each for each in beam if end in each], key=chance)[::-1][:width]
        return beam

    return [search]


def growing_error(text, asks):
    models = {name: (first, second / first - 1) for name, first, second in rows(text)}

    def errors(model, steps, every=math.inf):
        (added, factor), run = model, [0]
        for step in range(steps):
            run.append(added + factor * run[-1] * (step % every != 0))
        return run

    first, last = (next(models[name] for name in models if f" {name} " in ask) for ask in asks[::2])
    (calm,) = (model for model in models.values() if model[1] < 1)
    every = numbers(asks[2])[1] - 1
    return errors(first, 5)[-1], errors(calm, 500)[-1], max(errors(last, 50, every))


def noise_optimum(text, asks):
    height, _, keeps = numbers(text)[:3]
    noise, wanted = numbers(asks[0])[0], found("w = #", asks[2])
    heights, signs = np.array([1, 1, -1, -1]) * height, np.array([1, -1, 1, -1])

    def fitted(on_inputs, on_targets):
        inputs, targets = heights + signs * on_inputs, keeps * heights + signs * on_targets
        return np.linalg.lstsq(inputs[:, None], targets)[0][0]

    return (
        fitted(noise, 0),
        fitted(0, noise),
        smallest_at(lambda n: abs(fitted(n, 0) - wanted), 0, 9),
    )


def mend_relabelling(text, asks):
    steps, skipped = map(int, numbers(text))

    def pairs(model, simulate, clip):
        inputs = clip[:1]
        while len(inputs) < steps:
            inputs.append(model(inputs[-1]))
        return [[level, simulate(level)] for level in inputs[skipped:]]

    return [pairs]


def kl_optimum(text, asks):
    usual, after = ([p, 1 - p] for p in numbers(text))

    def trained(ask):
        share = numbers(ask)[0] / 100
        return smallest_at(
            lambda q: (1 - share) * kl(usual, [q, 1 - q]) + share * kl(after, [q, 1 - q])
        )

    q = trained(asks[1])
    return trained(asks[0]), q, kl(after, [q, 1 - q])


def which_student(text, asks):
    teacher = numbers(text)[:3]
    (asked,) = (q for name, *q in rows(text) if f" {name}?" in asks[2])
    return (
        lowest(text, lambda *q: kl(teacher, q)),
        lowest(text, lambda *q: kl(q, teacher)),
        kl(asked, teacher),
    )


def write_divergence(text, asks):
    forward, reverse, pad = numbers(text)[:3]

    def loss(teacher, student, tokens):
        losses = [
            forward * kl(p, q) + reverse * kl(q, p) for p, q in zip(teacher, student, strict=True)
        ]
        return np.mean(losses, where=np.array(tokens) != pad)

    return [loss]


def cheapest_report(text, asks):
    facts, p = numbers(text)
    counts = np.arange(facts + 1)
    clean = p**counts
    bonus = smallest_at(lambda bonus: abs(clean[-1] + bonus * facts - clean[0]))
    return clean.max() - clean[-1], bonus, (counts * clean).max()


def fair_baseline(text, asks):
    minutes, score = found("take # minutes.*test set, #%", text)
    (fair,) = (row[-1] for row in rows(text) if row[2] == minutes and "separate" in row[3])
    return score - fair, only(
        text, lambda _, time, tuning, score: time == minutes and tuning == "not tuned"
    )


def quiz_gap(text, asks):
    *forced, _, own = numbers(text)
    epsilon = found("ε = #", asks[1])
    gap = math.log(math.prod(forced) / math.prod([*forced[:2], own]))
    return gap, np.average(-np.log([forced[2], own]), weights=[epsilon, 1 - epsilon])


def quiz_copying(text, asks):
    states = [
        state
        for state, count in re.findall(r"(open|closed) for (\d+)", text)
        for _ in range(int(count))
    ]
    assert len(states) == found("lasts # minutes", text)
    return fmean(a == b for a, b in itertools.pairwise(["closed", *states])), states.count(
        "closed"
    ) / len(states)


def quiz_causes(text, asks):
    return by_words(
        text,
        asks,
        {
            "harmless": lambda forced, own, fair, *more: fair > own + 20 and fair > forced - 12,
            "missing": lambda forced, own, fair, best, _: best < fair + 5 and best < forced - 15,
            "shortcut": lambda forced, own, fair, best, ignoring: ignoring > fair,
        },
    )


def quiz_nonsense(text, asks):
    ice = numbers(text)[0] / 100
    dog = best_share([(ice, False), (1 - ice, True)])
    return dog, ice * dog + (1 - ice) * (1 - dog)


def quiz_weights(text, asks):
    sensor, stays = found("is # × reading.*probability #", text)
    weight = smallest_at(
        lambda w: stays * math.log1p(math.exp(-w)) + (1 - stays) * math.log1p(math.exp(w)), 0, 9
    )
    return weight, smallest_at(lambda reading: abs(sensor * reading + weight), -99, 99)


def quiz_mend(text, asks):
    sensor, trust = found(r"is # × reading \+ # ×", text)

    def reports(readings, truth):
        run = itertools.accumulate(
            readings, lambda last, x: 1 if sensor * x > -trust * last else -1, initial=1
        )
        return list(run)[1:]

    return [reports]


def parts_of_a_gap(text, asks):
    scores = dict(rows(text))
    forced, position, aligned, best = (
        next(scores[run] for run in scores if run.startswith(words))
        for words in ("forced", "self-fed, by", "self-fed, aligned", "the best")
    )
    return aligned - position, forced - best, best - aligned


def forecasters(text, asks):
    return (
        lowest(text, lambda error, *more: error),
        lowest(text, lambda _, safe, motion, close: -close * (safe == 100 and motion > 0.5)),
        only(text, lambda _, safe, motion, close: motion < 0.5),
    )


def whose_targets(text, asks):
    minutes = numbers(text)[0]
    wanted = ("the model's own", "an expert", minutes), ("true", "the reference", minutes)
    return [only(text, lambda *cells, w=each: cells == w) for each in wanted]


def mend_reward(text, asks):
    def loss(samples, rewards, forced):
        own = [-math.log(math.prod(sample)) for sample in samples]
        return np.cov(rewards, own, bias=True)[0, 1] + numbers(text)[0] * forced

    return [loss]


def cut_batch(text, asks):
    start, width, pad = map(int, numbers(text))
    return [
        lambda targets: [
            [[start, *target][at] if at < len(target) else pad for at in range(width)]
            for target in targets
        ]
    ]


def where_paths_differ(text, asks):
    return (
        only(text, lambda where, *scores: numbers(where) == [1]),
        only(text, lambda where, *scores: sum(numbers(where)) > 2),
        only(text, lambda where, forced, own: where == "nowhere" and forced - own > 20),
    )


def planted_moves(text, asks):
    return only(text, lambda a, b, c, d: d > c + 5), only(
        text, lambda a, b, c, d: b > a + 5 and d < c + 5
    )


def mend_mean_loss(text, asks):
    end, pad, start = map(int, numbers(text))

    def loss(chance, batch):
        steps = [
            step
            for row in batch
            for step in itertools.pairwise([start, *row[: row.index(end) + 1]])
        ]
        return -fmean(math.log(chance(*step)) for step in steps)

    return [loss]


def first_loss(text, asks):
    blind = -math.log(1 / numbers(text)[0])
    return blind, smallest_at(lambda padding: abs((1 - padding) * blind - numbers(asks[1])[0]))
