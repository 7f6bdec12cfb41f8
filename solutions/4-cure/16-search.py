# %% [markdown]
# # 16 · Search
#
# **How much can you mend without touching the weights?**
#
# Greedy decoding takes the likeliest token and never looks back. Here you will write the other
# common ways to choose, beam search, temperature and top-p, and then BLEU, the score by which their
# outputs are often judged. By the end you can say which errors a search can mend, and which it
# cannot. Keep a calculator at hand. The lesson takes about <!--time 16-->2.5 hours<!---->; *Sampling with care* is a good place for a
# break.

# %%
import math
from collections import Counter

import numpy as np
import sacrebleu
import torch

import course_utils as course
from course_utils import explore, models, plots, slider, yours_or_ours
from course_utils.models import END, START

course.keep_your_work()

# %% for_specs=true
from itertools import product

from course_utils.assess import (
    THREE_DECIMALS,
    Advice,
    Exercise,
    Mistake,
    MultipleChoice,
    Wrong,
    mistakes,
)
from course_utils.assess.comparing import same

# %% [markdown]
# ## Beam search
#
# Here is a model small enough to write out. For each prefix, it gives the probability of each next
# token. An output is over after three tokens, or at the end token, which we write as a full stop.

# %%
tree = {
    "": {"A": 0.5, "B": 0.3, "C": 0.2},
    "A": {"A": 0.4, "B": 0.35, ".": 0.25},
    "B": {"A": 0.8, ".": 0.2},
    "C": {"A": 0.95, ".": 0.05},
    "AA": {"A": 0.6, "B": 0.4},
    "AB": {"A": 0.6, "B": 0.4},
    "BA": {"A": 0.3, "B": 0.7},
    "CA": {"A": 0.95, "B": 0.05},
}

# %% forecast="greedy-likeliest"
MultipleChoice(
    "Greedy decoding writes AAA, with the likeliest token at every step. Is that the likeliest output?",
    right=2,
    choices=[
        (
            "Yes: the best of each step makes the best of all",
            "That would hold if the steps did not depend on each other. Here the first token decides what the later ones can get.",
        ),
        (
            "No: a less likely start can have a surer ending",
            "AAA has 0.5 × 0.4 × 0.6 = 0.12. Try the path that starts with B.",
        ),
        (
            "No: the shortest output always wins",
            "Short outputs have fewer factors, which helps them. But two outputs of three tokens beat every short one here.",
        ),
    ],
)

# %% [markdown]
# To be sure of the likeliest output we would have to try them all, and 20 steps with a vocabulary
# of 40 make about $10^{32}$. **Beam search** is the compromise. It keeps a few prefixes, the
# **beam**, and their number is its **width**. At each step:
#
# 1. Extend every prefix in the beam by every token. One that has ended goes on as it is.
# 2. Score each of these candidates by the probability of the *whole* prefix.
# 3. Keep the best few of them all, whichever prefix they came from.
#
# Widen the beam. **What is the least width that finds the likeliest output? At which step did the
# narrower beams lose it?**

# %%
explore(lambda width: plots.beam_tree(tree, width), width=slider("width", 1, 1, 5, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# A width of 1 is greedy decoding. A width of 2 keeps B, which overtakes A at step 2. Only a width
# of 3 keeps C, the least likely start, and finds CAA. What has been dropped never comes back, so a
# beam can always miss the likeliest output.
#
# </details>
#
# ### Exercise: a beam by hand
#
# *By hand · 4 minutes · 1 point.* Search this model for three steps, with a beam of width 2. Set
# `beam_best` to the probability of the best output in the final beam.
#
# | after | the next token |
# |---|---|
# | the start | A 0.45, B 0.3, C 0.25 |
# | A | A 0.5, B 0.1, end 0.4 |
# | B | A 0.55, B 0.45 |
# | C | end 1 |
# | AA or AB | A 0.6, B 0.4 |
# | BA or BB | A 0.9, B 0.1 |

# %% answer="beam_best"
### BEGIN SOLUTION
# Step 1 keeps A (0.45) and B (0.3). C is dropped, though C-end is the likeliest output of all.
# Step 2 keeps AA (0.225) and A-end (0.18), which both beat BA (0.165).
# Step 3 offers AAA (0.135), AAB (0.09), and A-end as it is.
beam_best = max(0.45 * 0.5 * 0.6, 0.45 * 0.4)
### END SOLUTION

# %% spec="beam_best" points=1
Exercise(
    hints=[
        (
            "Where do I start?",
            "After step 1 the beam holds two prefixes. List all five ways to extend them, each with the product of its probabilities, and keep the best two.",
        ),
        (
            "One of my two has ended",
            "It stays a candidate at step 3, with the probability that it has. Compare it with the extensions of the other.",
        ),
    ],
    mistakes=[
        Mistake(
            0.45 * 0.5 * 0.6,
            "This is AAA, which greedy decoding finds. An output that ended at step 2 is still a candidate at step 3.",
        ),
        Mistake(
            0.25, "That is the likeliest output of all, but a beam of two has dropped C at step 1."
        ),
        Mistake(
            0.3 * 0.55 * 0.9,
            "This comes from BA, which step 2 should drop. Keep the best two of all five candidates there. Both may come from one prefix, and one may have ended.",
        ),
        Mistake(
            0.4,
            "This is one token's probability. Multiply the probabilities along the whole output.",
        ),
        Mistake(
            0.6,
            "This is one token's probability. Multiply the probabilities along the whole output.",
        ),
        Mistake(
            0.3 * 0.55,
            "This is BA after two steps. Two other candidates beat it, so step 2 drops it.",
        ),
        Mistake(
            0.45 * 0.5, "This is AA after two steps. It has not ended, so it must take a third."
        ),
    ],
    also_right=0.18,
)

# %% [markdown]
# ### Exercise: a beam in code
#
# *Code · 39 minutes · 3 points.* Write `beam_search`. A prefix is a string with one character for
# each token, and the search starts from the empty one, `""`. `next_p(prefix)` gives a dictionary
# from each possible next token to its probability, like a line of `tree`. A prefix that ends in
# `"."` is finished: never pass it to `next_p`. Take `steps` steps, and return the final beam as a
# list of strings, the likeliest first.


# %% answer="beam_search"
def beam_search(next_p, width, steps):
    ### BEGIN SOLUTION
    # Scores are sums of logs, since a long product of probabilities would round to 0.
    beam = [(0.0, "")]
    for _ in range(steps):
        candidates = []
        for score, prefix in beam:
            if prefix.endswith("."):
                candidates.append((score, prefix))  # it competes as it is
                continue
            for token, p in next_p(prefix).items():
                candidates.append((score + math.log(p), prefix + token))
        beam = sorted(candidates, reverse=True)[:width]
    return [prefix for _, prefix in beam]
    ### END SOLUTION


# %% spec="beam_search" points=3
PAST_THE_END = Advice(
    "This extends a prefix that has ended. Keep it among the candidates as it is."
)
WITH_SCORES = Advice("Return the strings alone, without their scores.")
BY_ALPHABET = Advice(
    "This sorts the candidates by their letters. Pairs sort by their first entry, so put the score first, or pass `key=`."
)
ONE_STRING = Advice("Return the whole final beam, as a list of strings.")


def observe_beam(function, tree, width, steps):
    def next_p(prefix):
        if not isinstance(prefix, str):
            raise Wrong("`next_p` takes a prefix as one string, such as 'AB'.")
        if "." in prefix:
            raise Wrong(PAST_THE_END)
        if prefix not in tree:
            raise Wrong(
                f"Your search asks what follows {prefix!r}, which {steps} steps never need. Count the steps that it takes."
            )
        return dict(tree[prefix])

    beam = function(next_p, width, steps)
    if isinstance(beam, str):
        raise Wrong(ONE_STRING)
    if isinstance(beam, list) and any(isinstance(each, tuple | list) for each in beam):
        raise Wrong(WITH_SCORES)
    return beam


def search_with(
    join=lambda score, p: score * p,
    ended="kept",
    each=None,
    key=lambda pair: -pair[1],
    start=1.0,
    starts_empty=True,
):
    def search(next_p, width, steps):
        beam, found = {"": start}, {}
        for _ in range(steps):
            found = {} if starts_empty else found
            for prefix, score in beam.items():
                if not prefix.endswith(".") or ended == "extended":
                    options = list(next_p(prefix).items())
                    if prefix and each:
                        options = sorted(options, key=lambda pair: -pair[1])[:each]
                    found |= {prefix + token: join(score, p) for token, p in options}
                elif ended != "dropped":
                    found[prefix] = score
                    if ended == "stops the loop":
                        break
            beam = dict(sorted(found.items(), key=key)[:width])
        return list(beam)

    return search


def draw_tree(d):
    """Its probabilities are not rounded, so that no two candidates tie."""
    steps, tree = 2 + d.size // 3, {}
    for prefix in ("".join(row) for n in range(steps) for row in product("AB", repeat=n)):
        weights = d.table(lambda: 0.1 + d.random(), 3)
        tree[prefix] = {token: w / sum(weights) for token, w in zip("AB.", weights, strict=True)}
    return {"tree": tree, "width": d.whole(1, 4), "steps": steps}


Exercise(
    cases=[
        {"tree": {"": {"A": 0.2, "B": 0.5, "C": 0.3}}, "width": 2, "steps": 1},
        {
            "tree": {
                "": {"A": 0.7, "B": 0.3},
                "A": {"A": 0.55, "B": 0.45},
                "B": {"A": 0.9, "B": 0.1},
            },
            "width": 2,
            "steps": 2,
        },
        {"tree": {"": {"A": 0.6, ".": 0.4}, "A": {"A": 0.45, "B": 0.55}}, "width": 2, "steps": 2},
    ],
    draw=draw_tree,
    hidden=[
        {
            "tree": {
                "": {"X": 0.62, "Y": 0.21, ".": 0.17},
                "X": {"X": 0.46, "Y": 0.39, ".": 0.15},
                "Y": {"X": 0.7, ".": 0.3},
                "XX": {"X": 0.52, ".": 0.48},
                "XY": {"Y": 0.66, ".": 0.34},
                "YX": {"X": 0.99, ".": 0.01},
            },
            "width": 3,
            "steps": 3,
        },
        {
            "tree": {
                "": {"X": 0.55, "Y": 0.45},
                "X": {"X": 0.6, "Y": 0.4},
                "Y": {"X": 0.95, ".": 0.05},
            },
            "width": 1,
            "steps": 2,
        },
        {"tree": {"": {"X": 0.42, ".": 0.58}, "X": {"X": 0.7, ".": 0.3}}, "width": 2, "steps": 2},
        {
            "tree": {"": {"X": 0.35, "Y": 0.65}, "X": {".": 1}, "Y": {"X": 0.2, ".": 0.8}},
            "width": 6,
            "steps": 2,
        },
    ],
    hints=[
        (
            "Where do I start?",
            'Keep the beam as a list of pairs, each a probability and a prefix. It starts as `[(1.0, "")]`. At each step, build a new list of candidates from it.',
        ),
        (
            "How do I make the candidates?",
            "For each pair: if the prefix ends in a full stop, add the pair as it is. If not, loop over `next_p(prefix).items()`, and add the longer prefix with the product of the two probabilities.",
        ),
        (
            "How do I keep the best?",
            "Pairs sort by their first entry, so `sorted(candidates, reverse=True)[:width]` is the new beam.",
        ),
    ],
    mistakes=[
        Mistake(
            search_with(join=lambda score, p: p),
            "This ranks a candidate by its last token alone. Its score is the probability of the whole prefix.",
        ),
        Mistake(
            search_with(join=lambda score, p: score + p),
            "This adds the probabilities along a prefix. Multiply them, or add their logs.",
        ),
        Mistake(
            search_with(ended="dropped"),
            "A finished output falls out of the beam at the next step. Keep it among the candidates as it is.",
        ),
        Mistake(search_with(ended="extended"), PAST_THE_END),
        Mistake(
            search_with(ended="stops the loop"),
            "The prefixes that come after a finished one are lost. Go on to the next prefix with `continue`, and not with `break`.",
        ),
        Mistake(
            search_with(starts_empty=False),
            "The candidates of earlier steps stay in the list, and a short prefix always wins. Start each step with an empty list.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1, steps),
            "This is greedy decoding, which keeps one prefix. Extend each prefix by every token, and keep the best `width`.",
        ),
        Mistake(
            search_with(each=1),
            "This gives each prefix only its likeliest next token. Two places in the beam may go to extensions of one prefix.",
        ),
        Mistake(
            search_with(key=lambda pair: pair[1]),
            "This keeps the least likely candidates. Sort with `reverse=True`.",
        ),
        Mistake(search_with(key=lambda pair: pair[0]), BY_ALPHABET),
        Mistake(search_with(key=lambda pair: [-ord(letter) for letter in pair[0]]), BY_ALPHABET),
        Mistake(
            search_with(start=0.0),
            "The candidates are not ranked by their probabilities. Check that you sort them, and that a product of probabilities starts at 1, and not at 0.",
        ),
        Mistake(
            search_with(join=lambda score, p: score * math.log(p)),
            "This multiplies logs. Multiply the probabilities, or add their logs.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1000, steps)[:width],
            "This keeps every candidate until the end, which is a full search. Cut the beam to `width` after each step.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1000, steps),
            "The beam is never cut. After each step, keep only the best `width` of all the candidates.",
        ),
        Mistake(
            lambda *given: [each for each in beam_search(*given) if each.endswith(".")],
            "This returns only the outputs that have ended. Return the whole final beam.",
        ),
        Mistake(
            lambda *given: [each.rstrip(".") for each in beam_search(*given)],
            "The full stop is missing from an output that has ended. Keep it in the string.",
        ),
        Mistake(lambda *given: beam_search(*given)[0], ONE_STRING),
        Mistake(lambda *given: [(0.5, each) for each in beam_search(*given)], WITH_SCORES),
    ],
    also_right=search_with(),
    observe=observe_beam,
)

# %% [markdown]
# ## What a search can mend
#
# Now a real model: the reverser of lesson 08. `models.beam_search` is your algorithm, for many
# sources at once. **Verify** that the two agree.

# %%
# demo: about twenty seconds
search = yours_or_ours("beam_search")
task = models.Reversal()
model = models.EncoderDecoder(task)
models.Trainer(task, model).train(1000)
sources, targets = zip(*task.held_out.pairs(), strict=True)
SYMBOLS = "_^.0123456789"  # one character for each token id


def spell(ids):
    return "".join(SYMBOLS[token] for token in ids)


@torch.no_grad()
def next_p(prefix):
    inputs = torch.tensor([[START, *map(SYMBOLS.index, prefix)]])
    p = model(task.held_out.source[:1], inputs)[0, -1].softmax(dim=-1)
    return dict(zip(SYMBOLS, p.tolist(), strict=True))


print("true:      ", spell(targets[0]))
print("your beam: ", *search(next_p, 3, 16))
print("the course:", spell(models.beam_search(model, task.held_out.source[:1], 16, width=3)[0]))

# %% forecast="wider-beam"
MultipleChoice(
    "Greedy decoding gets about half of the 500 held-out outputs right. What does a beam of 20 get?",
    right=3,
    choices=[
        (
            "Nearly all",
            "That would need the model to think the right output the likeliest, nearly always.",
        ),
        (
            "About three in four",
            "The search finds what the model likes best. How often is that the right output?",
        ),
        (
            "A few points more than greedy",
            "A wide beam finds the model's favourite. Where greedy decoding was wrong, that is usually wrong too.",
        ),
        (
            "Exactly as many",
            "Some errors are just a bad early choice, as in the tree, and a beam mends those.",
        ),
    ],
)

# %% [markdown]
# A wrong output has one of two causes, and we can tell which by asking the model for the
# probability of the right one.
#
# - If the right output is likelier than the one found, the search missed it: a **search error**.
# - If the wrong one is likelier, no search can help: a **model error**.


# %%
# demo: count both kinds
@torch.no_grad()
def log_p(outputs):
    batch = models.Batch.of(list(zip(sources, outputs, strict=True)))
    every = model(batch.source, models.shift_right(batch.target)).log_softmax(dim=-1)
    return (every.gather(2, batch.target[..., None])[..., 0] * (batch.target != models.PAD)).sum(1)


print("width  right  search errors  model errors")
for width in (1, 2, 5, 20):
    outputs = models.beam_search(model, task.held_out.source, task.max_length, width)
    wrong = torch.tensor([o != t for o, t in zip(outputs, targets, strict=True)])
    missed = wrong & (log_p(targets) > log_p(outputs))
    print(f"{width:5} {(~wrong).sum():6} {missed.sum():14} {(wrong & ~missed).sum():13}")

# %% [markdown]
# <details><summary>What it means</summary>
#
# A few places in the beam remove nearly all the search errors, and after that more width buys
# nothing. What is left is the model's own opinion: **the likeliest output is often the wrong one.**
# Some search errors even turn into model errors, when the wider beam finds a wrong output that is
# likelier still.
#
# </details>
#
# In stored runs, a beam of 5 gained about two points on reversal, and less on pronunciation. Against
# training for a little longer, the result was undecided. The course's page `docs/cures.md` has the
# figures.
#
# ## The pull of short outputs
#
# Each token multiplies an output's probability by a number below 1. So a search for the likeliest
# output favours those that stop early. It shows best where many outputs are right. This is lesson
# 12's writer of molecules, with stored weights. **What will a very wide beam write?**

# %%
# demo: the likeliest molecule
molecules, writer = models.Molecules(), models.stored_model("writer")
for width in (1, 5, 200):
    [output] = models.beam_search(writer, molecules.train.source[:1], molecules.max_length, width)
    print(f"width {width:3}:", "".join(molecules.symbols(output)), "" if END in output else "…")
lengths = [len(target) - 1 for _, target in molecules.train.pairs()]
print(f"The molecules that it was trained on have {np.mean(lengths):.0f} symbols on average.")

# %% [markdown]
# Greedy decoding falls into a loop, as in lesson 11. The beam escapes it, but the likeliest output is
# a short one, and not a typical one. Stahlberg and Byrne (2019) searched a translation model
# exactly, and found that for more than half of the sentences its likeliest translation was the
# empty one.
#
# The usual patch is **length normalisation**. Finished outputs are ranked by
#
# $$\frac{\log p_1 + \dots + \log p_T}{T^{\alpha}},$$
#
# where $T$ counts the output's tokens, the end token among them. At $\alpha = 0$ this is the plain
# log-probability, and at $\alpha = 1$ it is the mean for a token.
#
# ### Exercise: normalise for length
#
# *Code · 9 minutes · 1 point.* `outputs` is a list with one entry for each finished output: the
# list of its tokens' probabilities. Write `normalised_scores`, which returns a list with the score
# of each.


# %% answer="normalised_scores"
def normalised_scores(outputs, alpha):
    ### BEGIN SOLUTION
    # The sums are negative, so dividing by more brings a long output nearer to 0, the best score.
    return [np.log(p).sum() / len(p) ** alpha for p in outputs]
    ### END SOLUTION


# %% spec="normalised_scores" points=1
LENGTH_OFF = Advice("The length is off by one. T is the number of entries in the output's list.")


def scored_by(score):
    return lambda outputs, alpha: [score(np.array(p), len(p), alpha) for p in outputs]


Exercise(
    cases=[
        {"outputs": [[0.3], [0.6, 0.7, 0.6]], "alpha": 1},
        {"outputs": [[0.5, 0.4], [0.9, 0.8, 0.9, 0.5]], "alpha": 0.6},
    ],
    draw=lambda d: {
        "outputs": d.table(lambda: d.table(d.probability, d.whole(1, 5)), d.size),
        "alpha": d.number(0, 1),
    },
    hidden=[{"outputs": [[0.2, 0.9, 0.7], [0.45], [0.8, 0.6, 0.75, 0.95, 0.3]], "alpha": 0.7}],
    hints=[
        (
            "Where do I start?",
            "Score one output first. `np.log(p)` takes the log of each entry of the list `p`.",
        ),
        ("What is T?", "The length of that output's own list. The power in Python is `**`."),
    ],
    mistakes=[
        Mistake(
            scored_by(lambda p, n, a: -np.log(p).sum() / n**a),
            "These are losses. A score is a log-probability, which is negative, so that higher is better.",
        ),
        Mistake(
            scored_by(lambda p, n, a: p.prod() / n**a),
            "This divides the probability, which punishes a long output still more. Divide its log.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).mean()),
            "This is right only for α = 1. Raise the length to the power `alpha`.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() * n**a),
            "This multiplies by the length. Divide by it.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() / (n * a)),
            "The length is multiplied by α here. Raise it to that power, with `**`.",
        ),
        Mistake(
            scored_by(lambda p, n, a: p.sum() / n**a),
            "This adds the probabilities themselves. Take the log of each one first.",
        ),
        Mistake(scored_by(lambda p, n, a: np.log(p.sum()) / n**a), mistakes.LOG_OF_SUM),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).mean() / n**a),
            "This divides by the length twice, because a mean already divides by it. Take the sum of the logs.",
        ),
        Mistake(scored_by(lambda p, n, a: np.log(p).sum() / (n + 1) ** a), LENGTH_OFF),
        Mistake(scored_by(lambda p, n, a: np.log(p).sum() / np.float64(n - 1) ** a), LENGTH_OFF),
        Mistake(
            lambda outputs, a: [np.log(p).sum() / len(outputs) ** a for p in outputs],
            "This divides by the number of outputs. T is the length of each output's own list.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() / a**n),
            "The base and the power have changed places. Raise the length to the power `alpha`.",
        ),
    ],
    also_right=scored_by(lambda p, n, a: math.log(math.prod(p)) * n**-a),
    convert=list,
)

# %% [markdown]
# ## Sampling with care
#
# Where many outputs are right we want a variety of them, so we sample. But plain sampling now and
# then draws a token that the model thinks very unlikely, and one such token can spoil an output.
# Two settings guard against that.
#
# - The **temperature** $\tau$ divides the logits before the softmax. That is the same as raising
#   each probability to the power $1/\tau$, and dividing by their new sum. Below 1, likely tokens
#   gain. Near 0, it is greedy decoding.
# - **Top-p**, or *nucleus sampling* (Holtzman et al., 2019), keeps the likeliest tokens, as few as
#   will add up to at least `top_p`. The others get 0, and those that are kept are scaled to add up
#   to 1.
#
# So with probabilities 0.5, 0.3, 0.15 and 0.05, a `top_p` of 0.7 keeps two tokens, and gives them
# 0.5 / 0.8 and 0.3 / 0.8.
#
# ### Exercise: reshape the probabilities
#
# *Code · 27 minutes · 2 points.* `p` is a numpy array of one step's probabilities, in no particular
# order, and no two are equal. Write `reshaped`, which applies the temperature first and top-p
# second. Return the new probabilities, in the order of `p`. `np.argsort(-p)` lists the places from
# the likeliest token down.


# %% answer="reshaped"
def reshaped(p, temperature, top_p):
    ### BEGIN SOLUTION
    p = p ** (1 / temperature)
    p = p / p.sum()
    # A token is kept if the likelier ones have not yet reached top_p.
    kept = np.zeros(len(p))
    for token in np.argsort(-p):
        if kept.sum() < top_p:
            kept[token] = p[token]
    return kept / kept.sum()
    ### END SOLUTION


# %% spec="reshaped" points=2
def heated(p, temperature):
    return p ** (1 / temperature) / (p ** (1 / temperature)).sum()


def mass_above(p):
    return np.array([p[p > each].sum() for each in p])


def only(p, is_kept):
    return p * is_kept / (p * is_kept).sum()


STOPS_SHORT = Advice(
    "This stops short of `top_p`. The token that takes the sum past it is kept too."
)


ONE_BY_ONE = Advice(
    "This tests each token's own probability. `top_p` limits the running sum, from the likeliest token down."
)


def one_too_few(p, temperature, top_p, slack=1e-9, keeps_one=True):
    p = heated(p, temperature)
    return only(p, (mass_above(p) + p <= top_p + slack) | (keeps_one & (p == p.max())))


def before_the_crossing(p, temperature, top_p):
    p = heated(p, temperature)
    order = np.argsort(-p)
    return only(p, np.isin(range(len(p)), order[: np.searchsorted(p[order].cumsum(), top_p)]))


def up_to_the_first_past(p, temperature, top_p):
    p = heated(p, temperature)
    ranked = np.sort(p)[::-1]
    return only(p, p >= ranked[np.argmax(ranked.cumsum() >= top_p)])


def cut_unscaled(p, temperature, top_p):
    return only(p ** (1 / temperature), mass_above(p ** (1 / temperature)) < top_p)


def not_scaled(p, temperature, top_p):
    return heated(p, temperature) * (reshaped(p, temperature, top_p) > 0)


GOES_PAST = Advice(
    "When the likeliest tokens add up to exactly `top_p`, this keeps one more. Reaching `top_p` is enough, so look at your `>` or `<=`."
)
# In binary these sums are exact. The first tokens reach top_p, with nothing to spare.
TIES = [
    ([0.25, 0.75], 0.75),
    ([0.125, 0.5, 0.375], 0.5),
    ([0.25, 0.625, 0.125], 0.875),
    ([0.1875, 0.5, 0.0625, 0.25], 0.75),
]


def observe_step(function, p, temperature, top_p):
    """An answer that takes logs may miss one tie by rounding. Only `>` misses them all."""
    if (p.tolist(), top_p) == TIES[0]:
        for tie, reached in ((np.array(each), reached) for each, reached in TIES):
            if same(function(tie.copy(), 1, reached), reshaped(tie, 1, reached), THREE_DECIMALS):
                return reshaped(p, temperature, top_p)
    return function(p, temperature, top_p)


def past_top_p(p, temperature, top_p):
    p = heated(p, temperature)
    return only(p, mass_above(p) <= top_p)


def draw_step(d):
    counts = np.array(d.shuffled(list(range(1, 20)))[: 2 + d.size])
    return {
        "p": counts / counts.sum(),
        "temperature": d.number(0.3, 2),
        "top_p": d.number(0.3, 0.97) + 0.0013,
    }


Exercise(
    cases=[
        {"p": [0.2, 0.8], "temperature": 0.5, "top_p": 1.0},
        {"p": [0.15, 0.5, 0.05, 0.3], "temperature": 1, "top_p": 0.9},
        {"p": [0.1, 0.6, 0.3], "temperature": 0.5, "top_p": 0.95},
        {
            "p": [0.4, 0.2, 0.17, 0.02, 0.21],
            "temperature": 1,
            "top_p": 1.0,
        },  # its sum rounds to under 1
        {"p": [0.25, 0.75], "temperature": 1, "top_p": 0.75},
    ],
    draw=draw_step,
    hidden=[
        {"p": [0.22, 0.06, 0.41, 0.13, 0.18], "temperature": 0.6, "top_p": 0.68},
        {"p": [0.07, 0.7, 0.23], "temperature": 2, "top_p": 0.6},
        {
            "p": [0.08, 0.42, 0.1, 0.15, 0.25],
            "temperature": 1,
            "top_p": 1.0,
        },  # its sum rounds to under 1
        {"p": [0.25, 0.75], "temperature": 1, "top_p": 0.75},
    ],
    hints=[
        (
            "Where do I start?",
            "First the temperature: `p ** (1 / temperature)`, divided by its own sum.",
        ),
        (
            "Which tokens are kept?",
            "Start from an array of zeros. Go through the tokens from the likeliest down, and copy each one's probability in, for as long as what you have copied so far is below `top_p`.",
        ),
        ("Mine do not add up to 1", "Divide by the sum once more, after the cut."),
    ],
    mistakes=[
        Mistake(
            lambda p, t, top: reshaped(p, 1 / t, top),
            "The power is 1 / temperature, so that a low temperature favours the likely tokens.",
        ),
        Mistake(
            lambda p, t, top: reshaped(p, 1, top),
            "The temperature has no effect here. Dividing the probabilities by it cancels out: raise them to a power.",
        ),
        Mistake(
            lambda p, t, top: heated(reshaped(p, 1, top), t),
            "The cut is made on the probabilities from before the temperature. Add up the new ones, since the temperature changes which tokens reach `top_p`.",
        ),
        Mistake(one_too_few, STOPS_SHORT),
        Mistake(before_the_crossing, STOPS_SHORT),
        Mistake(lambda *given: one_too_few(*given, keeps_one=False), STOPS_SHORT),
        Mistake(lambda *given: one_too_few(*given, slack=-1e-9, keeps_one=False), STOPS_SHORT),
        Mistake(past_top_p, GOES_PAST),
        Mistake(lambda *given: one_too_few(*given, slack=-1e-9), STOPS_SHORT),
        Mistake(
            up_to_the_first_past,
            "At `top_p = 1`, rounding can leave the whole sum just under 1. Then no token reaches `top_p`, and this keeps only one. It should keep them all.",
        ),
        Mistake(
            cut_unscaled,
            "After the power, the numbers no longer add up to 1. Divide by their sum before you compare them with `top_p`.",
        ),
        Mistake(
            lambda p, t, top: reshaped(np.exp(p), t, top),
            "This takes `p` for logits. They are probabilities, so raise them to a power, or take their logs first.",
        ),
        Mistake(
            lambda p, t, top: only(heated(p, t), heated(p, t).cumsum() - heated(p, t) < top),
            "This adds the tokens up in the order of `p`. Go from the likeliest token down.",
        ),
        Mistake(
            lambda p, t, top: only(heated(p, t), mass_above(-heated(p, t)) > -top),
            "This starts from the least likely token. `np.argsort` sorts upwards, so pass it `-p`.",
        ),
        Mistake(
            lambda p, t, top: only(
                heated(p, t), np.arange(len(p)) < (reshaped(p, t, top) > 0).sum()
            ),
            "This keeps the right number of tokens, but takes the first ones in `p`. Keep the likeliest ones.",
        ),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) >= top), ONE_BY_ONE),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) <= top), ONE_BY_ONE),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) >= 1 - top), ONE_BY_ONE),
        Mistake(
            lambda p, t, top: only(p, reshaped(p, t, top) > 0),
            "The right tokens are kept, but with their first probabilities. Keep those that the temperature gave.",
        ),
        Mistake(
            lambda p, t, top: reshaped(p, t, top)[reshaped(p, t, top) > 0],
            "The dropped tokens are missing. Keep their places, with a probability of 0.",
        ),
        Mistake(
            lambda p, t, top: (
                reshaped(p, t, top) * heated(p, t)[reshaped(p, t, top) > 0].sum() / top
            ),
            "This divides by `top_p`. The tokens that are kept add up to a little more, so divide by their own sum.",
        ),
        Mistake(
            not_scaled,
            "The right tokens are kept, but they no longer add up to 1. Divide by their sum.",
        ),
        Mistake(
            lambda p, t, top: -np.sort(-reshaped(p, t, top)),
            "These are sorted, so they no longer belong to their tokens. Return them in the order of `p`.",
        ),
    ],
    also_right=lambda p, t, top: only(heated(p, t), mass_above(heated(p, t)) < top),
    observe=observe_step,
)

# %% [markdown]
# Try both on the writer of molecules. A sample is **novel** if it is valid, is not in the training
# data, and is not a molecule that an earlier sample gave. **Can you get 95% valid? What does that
# cost, and where are the most novel ones?**


# %%
# demo: each move draws 1,000 samples
def sample(temperature, top_p):
    return plots.molecule_samples(models.score_molecules(writer, molecules, temperature, top_p))


explore(
    sample,
    temperature=slider("temperature", 1.0, 0.2, 1.5, step=0.1),
    top_p=slider("top-p", 1.0, 0.5, 1.0, step=0.05),
)

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# A little of either setting raises validity, with no training. But the model then writes the same
# few molecules more often, so the novel ones peak a little below a temperature of 1. Go very far,
# and validity falls again: that is almost greedy decoding, with its endless chain of carbons.
#
# </details>
#
# ## BLEU
#
# A translation has no rule that says whether it is right, so it is commonly scored by its overlap
# with a reference. **BLEU** (Papineni et al., 2002) counts shared **n-grams**, which are runs of
# $n$ words.
#
# 1. For each $n$ from 1 to 4, the **precision** is the share of the output's n-grams that are in
#    the reference. An n-gram counts at most as often as the reference has it, which is called
#    *clipping*.
# 2. Take the geometric mean of the four precisions: the fourth root of their product. If one of
#    them is 0, so is BLEU.
# 3. A very short output would find precision easy. So if it has $c$ words, and the reference has
#    more, $r$, multiply by the **brevity penalty** $e^{1 - r/c}$.
#
# Python's `Counter` does the counting. Its `&` keeps the smaller of two counts, which is the
# clipping.

# %%
said, meant = Counter(["a", "man", "a", "man"]), Counter(["a", "man", "rides", "a", "horse"])
print(said & meant, f"so the precision for n = 1 is {(said & meant).total()} / {said.total()}")

# %% [markdown]
# ### Exercise: write BLEU
#
# *Code · 27 minutes · 3 points.* Write `bleu` for one output and one reference. Each is a string of
# words with spaces between them, and the output has at least four. Return a number from 0 to 1.
# `ngrams` is there to help you.


# %% answer="bleu"
def ngrams(words, n):
    return Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))


def bleu(output, reference):
    ### BEGIN SOLUTION
    said, meant = output.split(), reference.split()
    precisions = []
    for n in (1, 2, 3, 4):
        shared = ngrams(said, n) & ngrams(meant, n)
        precisions.append(shared.total() / ngrams(said, n).total())
    # The penalty is at most 1: a long output already pays in precision.
    penalty = min(1, math.exp(1 - len(meant) / len(said)))
    return penalty * math.prod(precisions) ** 0.25
    ### END SOLUTION


# %% spec="bleu" points=3
def bleu_with(
    mean=lambda p: np.prod(p) ** (1 / len(p)),
    penalty=lambda c, r: np.exp(1 - r / c) if c < r else 1,
    clips=True,
    recall=False,
    split=str.split,
    longest=4,
):
    def score(output, reference):
        said, meant, shares = split(output), split(reference), []
        for n in range(1, longest + 1):
            ours, theirs = ([w[at : at + n] for at in range(len(w) - n + 1)] for w in (said, meant))
            unused, hits = list(theirs), 0
            for gram in ours:
                hits += gram in unused
                if clips and gram in unused:
                    unused.remove(gram)
            shares.append(hits / len(theirs if recall else ours))
        return penalty(len(said), len(meant)) * mean(shares)

    return score


ORDINARY_MEAN = Advice(
    "This is the ordinary mean of the precisions. BLEU takes the fourth root of their product."
)
NO_4_GRAMS = Advice("The 4-grams are left out. `range(1, 4)` stops at 3.")
EACH_ONCE = Advice(
    "An n-gram that comes twice is counted only once. `len` and `set` drop the repeats, and a Counter's `.total()` keeps them."
)


def bleu_counting(precision):
    def score(output, reference):
        said, meant = output.split(), reference.split()
        counts = [(ngrams(said, n) & ngrams(meant, n), ngrams(said, n), n) for n in (1, 2, 3, 4)]
        product = math.prod(precision(*each) for each in counts)
        return min(1, math.exp(1 - len(meant) / len(said))) * product**0.25

    return score


def draw_sentences(d):
    reference = d.table(d.token, 5 + d.size)
    output = [*reference[:4], *d.with_slips(reference[4:] + reference)][: d.whole(4, 9 + d.size)]
    output, reference = (" ".join("abcdefg"[t] * 2 for t in row) for row in (output, reference))
    return {"output": output, "reference": reference}


Exercise(
    cases=[
        {"output": "a man rides a red horse", "reference": "a man rides a brown horse"},
        {"output": "the cat sat on", "reference": "the cat sat on the mat"},
        {"output": "a man rides a man rides a", "reference": "a man rides a horse"},
        {"output": "blue star and red circle", "reference": "red circle and blue star"},
    ],
    draw=draw_sentences,
    hidden=[
        {
            "output": "we go to the sea to the sea",
            "reference": "we go to the sea in the early summer days",
        },
        {"output": "it is a very fine day for us", "reference": "it is a very fine night"},
    ],
    hints=[
        (
            "Where do I start?",
            "`output.split()` gives the list of words. For each n, `ngrams(said, n) & ngrams(meant, n)` holds the shared n-grams, and `.total()` adds a Counter up.",
        ),
        (
            "I get a math domain error",
            "A precision can be 0, which has no log. The product of the four, to the power 0.25, has no such trouble.",
        ),
        (
            "A long output scores too high",
            "The brevity penalty applies only when the output is the shorter. Otherwise it is 1.",
        ),
    ],
    mistakes=[
        Mistake(bleu_with(mean=np.mean), ORDINARY_MEAN),
        Mistake(bleu_with(mean=lambda p: np.mean(p) * all(p)), ORDINARY_MEAN),
        Mistake(
            bleu_with(mean=np.prod),
            "This is the product of the four precisions. Take its fourth root.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: 1),
            "There is no brevity penalty here, so a short, safe output scores too well.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: np.exp(1 - r / c)),
            "This gives a bonus to an output that is longer than the reference. The penalty is never above 1.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: min(1, np.exp(1 - c / r))),
            "The two lengths have changed places. The reference's goes on top.",
        ),
        Mistake(
            bleu_with(clips=False),
            "A repeated n-gram is counted each time. It may count only as often as the reference has it.",
        ),
        Mistake(
            bleu_with(recall=True),
            "This divides by the reference's n-grams. A precision divides by the output's.",
        ),
        Mistake(bleu_with(longest=3), NO_4_GRAMS),
        Mistake(bleu_with(longest=3, mean=lambda p: np.prod(p) ** 0.25), NO_4_GRAMS),
        Mistake(
            bleu_with(mean=lambda p: np.prod(p) / 4),
            "This divides the product by 4. For the fourth root, write `** (1 / 4)`, with the brackets.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: min(1, c / r)),
            "The penalty here is the ratio of the lengths. It should be the exponential in the formula.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: max(1, np.exp(1 - r / c))),
            "The penalty applies on the wrong side. It is below 1 for a short output, and 1 for any other.",
        ),
        Mistake(
            lambda o, r: bleu_with(penalty=lambda *_: min(1, np.exp(1 - len(r) / len(o))))(o, r),
            "The brevity penalty counts letters here. Both lengths are numbers of words.",
        ),
        Mistake(bleu_counting(lambda shared, own, n: len(shared) / len(own)), EACH_ONCE),
        Mistake(bleu_counting(lambda shared, own, n: len(shared) / own.total()), EACH_ONCE),
        Mistake(bleu_counting(lambda shared, own, n: shared.total() / len(own)), EACH_ONCE),
        Mistake(
            bleu_counting(lambda shared, own, n: shared.total() / (own.total() + n - 1)),
            "This divides by the number of words. A precision divides by the output's number of n-grams, which is smaller.",
        ),
        Mistake(
            bleu_with(split=list),
            "This counts runs of letters. Split each string into words first.",
        ),
        Mistake(lambda *given: 100 * bleu(*given), mistakes.PERCENT_FOR_SHARE),
    ],
    also_right=bleu_with(),
)

# %% [markdown]
# Details such as how words are split can move a BLEU score, so papers use a standard tool,
# `sacrebleu` (Post, 2018). It counts from 0 to 100. Given a whole test set, it adds up the counts
# of all the sentences before it divides. **Verify** yours on one.

# %%
# demo: against the standard tool
my_bleu = yours_or_ours("bleu")
output, reference = "a man rides a horse on a beach", "a man rides a brown horse on the beach"
standard = sacrebleu.corpus_bleu([output], [[reference]], smooth_method="none").score
print(f"yours {100 * my_bleu(output, reference):.2f}, sacrebleu {standard:.2f}")

# %% [markdown]
# ### What overlap rewards
#
# Take the captions of unit 3, where any order of the objects is right. Suppose that the people who
# write the references always go by colour, red first. We make two captioners out of rules:
#
# - The **careful** one names every object correctly, in the order in which they stand in the scene.
# - The **mimic** has the references' order, but always gets the last shape wrong.

# %% forecast="bleu-ranks"
MultipleChoice(
    "One is always right, and the other never. Which gets the higher BLEU?",
    right=2,
    choices=[
        (
            "The careful one",
            "It has every word of the reference. But most 3-grams and 4-grams span two objects, and so depend on the order.",
        ),
        (
            "The mimic",
            "One wrong word at the end costs one n-gram of each length. Another order costs far more.",
        ),
        ("They tie, since both have nearly all the words", "That is so for n = 1 alone."),
    ],
)

# %%
captions = models.Captions(examples=1)
scenes = [captions.objects(source) for source, _ in captions.held_out.pairs()]
references = [sorted(scene, key=captions.source_vocabulary.ids.get) for scene in scenes]


def spoil(objects):
    colour, shape = objects[-1].split()
    return [*objects[:-1], f"{colour} {'circle' if shape == 'star' else 'star'}"]


for name, outputs in {"careful": scenes, "mimic": [spoil(each) for each in references]}.items():
    right = np.mean([sorted(o) == sorted(s) for o, s in zip(outputs, scenes, strict=True)])
    said, meant = ([" and ".join(each) for each in side] for side in (outputs, references))
    print(f"{name:8} right {right:4.0%}, BLEU {sacrebleu.corpus_bleu(said, [meant]).score:.0f}")

# %% [markdown]
# <details><summary>What it means</summary>
#
# We built these two to show that it can happen: overlap rewards a model for sounding like the
# reference, and only through that for being right. Lesson 12 met this in
# trained models too, when edit distance preferred the captioner that was almost never right. If you
# can test whether an output is right, test that.
#
# </details>
#
# ### Written answer: a wider beam?
#
# *In words · 8 minutes · 2 points.* A translator's outputs often leave out the end of the sentence.
# A colleague has raised the beam's width from 5 to 50, found the outputs shorter still, and now
# proposes 500. In four or five sentences, explain what is going on. Say what you would measure to
# confirm it, and what you would try.
#
# *Rubric.* One point for why a better search gives shorter outputs. One point for a measurement
# that tells search errors from model errors, and a remedy that fits.

# %% [markdown] written="wider_beam" points=2
# Every token lowers an output's probability, so the model may well prefer a translation that stops
# early, and a wider beam is just better at finding it. I would compute the model's log-probability
# of the reference and of the output for the sentences that are cut short. If the short output is
# the likelier, these are model errors, and a width of 500 will only find more of them. Then I would
# keep the narrow beam and rank finished outputs with length normalisation, choosing α on held-out
# data, and check the lengths as well as BLEU.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model gives the right output a probability of 0.2, and a beam returns a wrong one with 0.3. What could mend it?",
        right=3,
        choices=[
            ("A wider beam", "It might find the right output, and would still rank it second."),
            ("A search of every output", "That returns one with a probability of at least 0.3."),
            ("A better model", "It is a model error. A search only finds what the model prefers."),
        ],
    ),
    MultipleChoice(
        "What does a temperature of 0.5 do to greedy decoding?",
        right=1,
        choices=[
            (
                "Nothing",
                "It keeps the tokens in their order, so the likeliest stays the likeliest.",
            ),
            (
                "It makes loops likelier",
                "It can do that to sampling. Greedy decoding takes the top token at any temperature.",
            ),
            (
                "It makes the outputs shorter",
                "The end token is chosen when it is the likeliest, as before.",
            ),
        ],
    ),
    MultipleChoice(
        "Does beam search remove exposure bias?",
        right=2,
        choices=[
            (
                "Yes, since it can take back an error",
                "It can drop a prefix for a likelier one. But the model that judges them has still seen only true prefixes.",
            ),
            (
                "No, though it avoids some first errors",
                "Training is unchanged, and every prefix in the beam is the model's own.",
            ),
            (
                "No, and it cannot change the share of right outputs",
                "It did on reversal, on each of five seeds.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A beam mends search errors, which were few. It cannot mend a model that prefers the wrong
#   output.
# - A lower temperature or top-p buys validity with variety, and costs no training. Try it first.
# - BLEU measures likeness to a reference. Where many outputs are right, that is not rightness.
#
# ## Further reading
#
# - Stahlberg and Byrne (2019, arXiv 1908.10090), on search errors and model errors.
# - Holtzman et al. (2019, arXiv 1904.09751), who find that the likeliest text is bland and
#   repetitive.
# - Papineni et al. (2002), *BLEU: a Method for Automatic Evaluation of Machine Translation*, and
#   Post (2018, arXiv 1804.08771), on why scores from different papers cannot be compared.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
