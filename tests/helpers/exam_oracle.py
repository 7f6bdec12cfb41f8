"""Each exam question answered from its wording, as a student reads it, without the bank's code."""

import math
import re
from statistics import fmean

import numpy as np

from tests.helpers import case_oracle
from tests.helpers.wording import numbers, rows


def loss(*p):
    return -math.log(math.prod(p))


def answers(question, variant):
    """One for each part that a program marks. A function stands for code."""
    text, asks = variant.text, [part.ask for part in variant.parts]
    n, more = numbers(text), [numbers(ask) for ask in asks]
    match question:
        case "two_runs":
            tokens, gap = more[2]
            return loss(*n[:4]), loss(*n[4:]), (loss(*n[4:]) - loss(*n[:4]) + gap) / (4 + tokens)
        case "coin":
            return loss(n[0]), np.average(
                [loss(n[0], n[1]), loss(n[0], n[2])], weights=[n[3], 1 - n[3]]
            )
        case "tiny_probability":
            return loss(*np.clip(n[:3], n[3], 1)), loss(*n[:3])
        case "two_sentences":
            tokens, total = more[1]
            return loss(*n), (math.prod(n) * math.exp(-total)) ** (-1 / (3 + tokens))
        case "falling_line":
            line = [max(n[0], 1 - n[2] * k) for k in range(400)]
            now = line[int(more[0][0])]
            return now, math.prod([now] * int(more[1][0])), sum(e > n[0] + 1e-9 for e in line)
        case "optimum":
            joint, epsilon = np.reshape(n[:4], (2, 2)) / sum(n[:4]), n[4]
            fed_x = epsilon * joint[0] + (1 - epsilon) * joint[0].sum() * joint.sum(0)
            q = np.linspace(1e-5, 1 - 1e-5, 99999)
            best = q[(fed_x[0] * np.log(1 - q) + fed_x[1] * np.log(q)).argmax()]
            return joint[0, 1] / joint[0].sum(), best, joint[0].sum() * best
        case "beam":
            ranked = sorted((row[1:] for row in rows(text)), reverse=True)
            greedy, found = (max(p * max(q) for p, *q in ranked[:width]) for width in (1, 2))
            return greedy, found, math.log(found) * 2 ** -more[2][0]
        case "baseline":
            advantage, (others, forced, anchor) = n[0] - fmean(n), more[2]
            term = advantage * loss(*more[1])
            return advantage, term, (term - others) / 4 + anchor * forced
        case "parting_runs":
            forced, own = (np.array(row[1:]) for row in rows(text))
            return (forced == own).sum(), (own - forced)[-2:].sum() / (own.sum() - forced.sum())
        case "which_compounds":
            gaps = {name: (a - b, c - d) for name, a, b, c, d, _ in rows(text)}
            beyond_null = {name: c - d - null for name, _, _, c, d, null in rows(text)}
            large = [name for name in gaps if gaps[name][0] > 10]
            (slips,) = (name for name in large if gaps[name][1] < 0.1 * gaps[name][0])
            position, aligned = gaps[re.search(r"For (\w+),", asks[2])[1]]
            return max(beyond_null, key=beyond_null.get), slips, aligned / position
        case "error_curves":
            (axes,) = variant.figure.axes
            slopes = [np.polyfit(*line.get_data(), 1)[0] * 11 for line in axes.lines]
            names = [each.get_text() for each in axes.texts]  # from the left, as the lines are
            rises = dict(zip(names, np.reshape(slopes, (4, 2)), strict=True))
            (compounds,) = (name for name, (forced, own) in rises.items() if own > forced + 10)
            (harder,) = (name for name, (forced, _) in rises.items() if forced > 10)
            return compounds, harder
        case "which_ships":
            (_, *control, _), *others = rows(text)
            leads = {name: np.subtract(seeds, control) for name, *seeds, _ in others}
            (steady,) = (name for name in leads if (leads[name] > 0).all())
            no_gap = min(others, key=lambda row: row[-1])[0]
            assert leads[no_gap].max() < -20
            return steady, no_gap, leads[re.search(r"to (\w+), on", asks[2])[1]].mean()
        case "write_schedule":
            _, top, held, change, floor = n
            values = [top] * int(held + 1)
            for _ in range(200):
                values.append(values[-1] - change if "falls" in text else values[-1] * change)
            return [lambda k: max(floor, values[k])]
        case "write_inputs":
            pad, start, _ = map(int, n)

            def shifted(targets):
                table = np.full((len(targets), max(map(len, targets))), pad)
                for row, target in zip(table, targets, strict=True):
                    at = len(row) - len(target) if "**left**" in asks[0] else 0
                    row[at : at + len(target)] = [start, *target][:-1]
                return table

            return [shifted]
        case "write_loss":

            def team_loss(logits, target):
                logs, real = (logits / more[0][0]).log_softmax(-1), target != n[0]
                real[:, : int(n[-1])] = False
                costs = -logs.gather(2, target[..., None])[..., 0][real]
                return costs.sum() / len(target if "rows" in asks[0] else target.T)

            return [team_loss]
        case "write_advantages":

            def advantages(samples, scores):
                rewards = scores - n[1] * (np.array(samples) != n[0]).sum(1)
                return rewards - (rewards[0] if "greedy" in text else rewards.mean())

            return [advantages]
        case "mend_coins":
            start, _, _, rate, floor, *_ = n

            def mixed(target, predict, draws, epoch):
                fed = [int(start)]
                for token, draw in zip(target, draws, strict=False):
                    fed += [token if draw < floor or draw < 1 - rate * epoch else predict(fed)]
                return fed

            return [mixed]
        case "mend_generation":
            pad, start, end, limit = map(int, n)

            def greedy(step, state):
                said = [start]
                for _ in range(limit):
                    scores, state = step(said[-1], state)
                    said.append(int(np.where(np.arange(12) == pad, -1, scores).argmax()))
                return said[1 : [*said, end].index(end)]

            return [greedy]
        case "mend_training":
            updates, _, pad, start = map(int, n)

            def train(model, optimiser, batches):
                losses = []
                for target, _ in zip(batches, range(updates), strict=False):
                    inputs = target.roll(1, 1)
                    inputs[:, 0] = start
                    logs = model(inputs).log_softmax(-1).gather(2, target[..., None])[..., 0]
                    losses.append(-logs[target != pad].mean())
                    losses[-1].backward()
                    optimiser.step()
                    optimiser.zero_grad()
                return losses

            return [train]
        case "long_reply":
            return math.log(n[0]), n[0] ** -more[1][0]
        case "checkpoints":
            return [max(rows(text), key=lambda row: row[-1])[0]]
        case "search_errors":
            return [name for name, found, right in rows(text) if right > found]
        case "count_right":

            def share(said, target):
                real, hits = np.array(target) != n[0], np.equal(said, target)
                return (hits | ~real).all(1).mean() if "rows" in asks[0] else hits[real].mean()

            return [share]
        case "keep_few":

            def sampler(p):
                logits = np.log(p) / n[1]
                logits[np.argsort(p)[: -int(n[0])]] = -np.inf
                return np.exp(logits) / np.exp(logits).sum()

            return [sampler]
        case "mend_rollout":

            def error(model, truth):
                run = truth[:1]
                while len(run) <= n[-1]:
                    run.append(model(run[-1]))
                return np.square(np.subtract(run, truth[: len(run)])[1:]).mean()

            return [error]
        case "mend_probe":

            def probe(next_word, target):
                run = target[: int(n[0])]
                while len(run) < len(target):
                    run.append(next_word(run))
                return np.equal(run, target)[int(n[0]) :].mean()

            return [probe]
    if hasattr(case_oracle, question):
        return getattr(case_oracle, question)(text, asks)
    raise AssertionError(f"Answer the question {question} here, from its wording.")


def case_of(question, text):
    """Which variant of a written question its facts point to."""
    n = numbers(text)
    signs = {
        "explain_figures": {
            "two values of ε": lambda: text.count("ε =") == 2 and n[0] < n[2],
            "two lengths": lambda: "tokens" in text and n[2] / n[3] < n[0] / n[1],
            "forced against self-fed": lambda: "self-fed" in text and n[0] < n[1],
        },
        "explain_symptom": {
            "a leak": lambda: n[0] > 99 and n[1] < 10,
            "two paths that disagree": lambda: (
                "no forced prediction moves" in text and n[1] < n[0] / 2
            ),
            "compounding": lambda: "after alignment" in text and n[-1] < n[0] - 20,
            "a weak model": lambda: n[0] < 70 and n[0] - n[1] < 3,
        },
        "explain_cure": {
            "a judge": lambda: "can tell whether a finished" in text,
            "a larger model": lambda: "far larger model" in text,
            "real numbers": lambda: "impossible values" in text,
            "an expert": lambda: "from any state" in text,
        },
        "cure_claim": {
            "a reward": lambda: "REINFORCE" in text and n[-2] < n[-1],
            "a baseline": lambda: "one more day" in text and n[0] < n[1],
            "a score": lambda: "BLEU" in text and n[0] < n[1],
        },
        "headline": {
            "length": lambda: "long ones" in text and n[0] > n[1],
            "a smaller gap": lambda: "gap from" in text and n[0] > n[1],
            "a transformer": lambda: "parallel pass" in text,
        },
    }
    (case,) = (name for name, holds in signs[question].items() if holds())
    return case
