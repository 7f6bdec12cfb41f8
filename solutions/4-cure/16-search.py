# %% [markdown]
# # 16 · Search
#
# **How many errors can you fix without changing the weights?**
#
# Greedy decoding takes the likeliest token at each step. You will write three other ways to choose
# tokens: beam search, temperature and top-p. You will also write BLEU, a common score for
# translations. By the end you can say which errors a search can fix. You will need a calculator.
# The lesson takes about <!--time 16-->2.5 hours<!---->.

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
# This tiny model lists the probability of each next token after each prefix. An output stops after
# three tokens, or at the end token, which we write as a full stop.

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
            "Yes: the likeliest tokens always make the likeliest output",
            "The likeliest tokens would make the likeliest output if the steps did not depend on each other. Here the first token changes the probabilities of the later tokens.",
        ),
        (
            "No: a less likely first token can lead to likelier tokens",
            "AAA has the probability 0.5 × 0.4 × 0.6 = 0.12. Compare it with the outputs that start with B.",
        ),
        (
            "No: the shortest output is always the likeliest",
            "A short output is often likely, because its probability is a product of fewer numbers. But here two outputs of three tokens are likelier than every short output.",
        ),
    ],
)

# %% [markdown]
# A real model has far too many outputs to try them all. **Beam search** keeps only a few prefixes,
# called the **beam**. The number of prefixes is the beam's **width**. At each step:
#
# 1. Make the *candidates*, by adding each possible token to each prefix in the beam. If an output
#    in the beam has already ended, keep it as a candidate, unchanged.
# 2. Score each candidate by the product of *all* its tokens' probabilities.
# 3. Keep only the best candidates, as many as the width allows. Several may come from the same
#    prefix.
#
# **What is the smallest width that finds the likeliest output? With a smaller width, at which step is
# that output dropped?**

# %%
explore(lambda width: plots.beam_tree(tree, width), width=slider("width", 1, 1, 5, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# A width of 1 is greedy decoding. A width of 2 also keeps B, and finds BAB. Both widths drop C at
# step 1. A width of 3 keeps C, and finds the likeliest output, CAA. A dropped prefix never returns,
# so beam search can miss the likeliest output.
#
# </details>
#
# ### Exercise: a beam by hand
#
# *By hand · 4 minutes · 1 point.* Do three steps of beam search on the model below, with a width
# of 2. Set `beam_best` to the probability of the best output in the final beam.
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
# The candidates at step 3 are AAA (0.135), AAB (0.09) and the finished A-end (0.18).
beam_best = max(0.45 * 0.5 * 0.6, 0.45 * 0.4)
### END SOLUTION

# %% spec="beam_best" points=1
Exercise(
    hints=[
        (
            "Where do I start?",
            "After step 1 the beam holds two prefixes. List all five ways to extend them. For each candidate, multiply the probabilities of its tokens. Keep the best two candidates.",
        ),
        (
            "One of my two prefixes has ended",
            "That prefix is still a candidate at step 3, and its probability does not change. Compare it with the candidates that you make from the other prefix.",
        ),
    ],
    mistakes=[
        Mistake(
            0.45 * 0.5 * 0.6,
            "Your answer is the probability of AAA, which is the output of greedy decoding. An output that ended at step 2 is still a candidate at step 3.",
        ),
        Mistake(
            0.25,
            "Your answer is the probability of C followed by the end token. That output is the likeliest of all, but a beam of width 2 drops C at step 1.",
        ),
        Mistake(
            0.3 * 0.55 * 0.9,
            "Your answer comes from extending BA, but the search should drop BA at step 2. Keep the best two of all five candidates at step 2. Both may come from the same prefix, and a candidate that has ended counts too.",
        ),
        Mistake(
            0.4,
            "Your answer is one token's probability. Multiply the probabilities along the whole output.",
        ),
        Mistake(
            0.6,
            "Your answer is one token's probability. Multiply the probabilities along the whole output.",
        ),
        Mistake(
            0.3 * 0.55,
            "Your answer is the probability of the prefix BA. Two other candidates are likelier, so the search drops BA at step 2.",
        ),
        Mistake(
            0.45 * 0.5,
            "Your answer is the probability of the prefix AA. That prefix has not ended, so extend it by a third token.",
        ),
    ],
    also_right=0.18,
)

# %% [markdown]
# ### Exercise: a beam in code
#
# *Code · 39 minutes · 3 points.* Write `beam_search`. A prefix is a string with one character for
# each token. Start from the empty prefix, `""`. `next_p(prefix)` returns a dictionary of next
# tokens and their probabilities, such as `{"A": 0.8, ".": 0.2}`. No two candidates have the same
# score. A prefix that ends in `"."` is finished, so never pass it to `next_p`. After `steps` steps,
# return the beam as a list of strings, with the likeliest first.


# %% answer="beam_search"
def beam_search(next_p, width, steps):
    ### BEGIN SOLUTION
    # Scores are sums of logs, since a long product of probabilities would round to 0.
    beam = [(0.0, "")]
    for _ in range(steps):
        candidates = []
        for score, prefix in beam:
            if prefix.endswith("."):
                candidates.append((score, prefix))  # a finished prefix stays a candidate
                continue
            for token, p in next_p(prefix).items():
                candidates.append((score + math.log(p), prefix + token))
        beam = sorted(candidates, reverse=True)[:width]
    return [prefix for _, prefix in beam]
    ### END SOLUTION


# %% spec="beam_search" points=3
PAST_THE_END = Advice(
    "Your answer extends a prefix that has ended. Add that prefix to the candidates without changing it."
)
WITH_SCORES = Advice("Return the strings alone, without their scores.")
BY_ALPHABET = Advice(
    "Your answer sorts the candidates by their letters. Python sorts pairs by their first entry, so put the score first, or pass `key=`."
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
                f"Your search asks what follows {prefix!r}. A search of {steps} steps never needs to extend that prefix. Count the steps that your search takes."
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
            'Keep the beam as a list of pairs. Each pair holds a probability and a prefix. The beam starts as `[(1.0, "")]`. At each step, build a new list of candidates from it.',
        ),
        (
            "How do I make the candidates?",
            "Go through the pairs in the beam. If a prefix ends in a full stop, add its pair unchanged. Otherwise, loop over `next_p(prefix).items()`, and add one pair for each token. The new probability is the prefix's probability times the token's probability.",
        ),
        (
            "How do I keep the best?",
            "Python sorts pairs by their first entry, so `sorted(candidates, reverse=True)[:width]` is the new beam.",
        ),
    ],
    mistakes=[
        Mistake(
            search_with(join=lambda score, p: p),
            "Your search scores a candidate only by its last token. The score must be the probability of the whole prefix.",
        ),
        Mistake(
            search_with(join=lambda score, p: score + p),
            "Your search adds the probabilities of the tokens in a prefix. Multiply them, or add their logs.",
        ),
        Mistake(
            search_with(ended="dropped"),
            "Your search drops a finished output at the next step. Add that output to the candidates without changing it.",
        ),
        Mistake(search_with(ended="extended"), PAST_THE_END),
        Mistake(
            search_with(ended="stops the loop"),
            "When your loop reaches a finished prefix, it skips the rest of the beam. Go on to the next prefix with `continue`, and not with `break`.",
        ),
        Mistake(
            search_with(starts_empty=False),
            "The candidates of earlier steps stay in the list, so a short prefix always has the best score. Start each step with an empty list.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1, steps),
            "Your answer is greedy decoding, which keeps one prefix. Extend each prefix by every token, and keep the `width` best candidates.",
        ),
        Mistake(
            search_with(each=1),
            "Your search extends each prefix only by its likeliest next token. Try every token, because two of the best candidates may come from the same prefix.",
        ),
        Mistake(
            search_with(key=lambda pair: pair[1]),
            "Your answer keeps the least likely candidates. Sort with `reverse=True`.",
        ),
        Mistake(search_with(key=lambda pair: pair[0]), BY_ALPHABET),
        Mistake(search_with(key=lambda pair: [-ord(letter) for letter in pair[0]]), BY_ALPHABET),
        Mistake(
            search_with(start=0.0),
            "The candidates are not ranked by their probabilities. Check that you sort them. Also check that the empty prefix starts with the probability 1, not 0.",
        ),
        Mistake(
            search_with(join=lambda score, p: score * math.log(p)),
            "Your answer multiplies logs. Multiply the probabilities, or add their logs.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1000, steps)[:width],
            "Your search keeps every candidate until the end, so it tries every possible output. Keep only the best `width` candidates after each step.",
        ),
        Mistake(
            lambda next_p, width, steps: beam_search(next_p, 1000, steps),
            "Your search never drops a candidate. After each step, compare all the candidates, and keep only the `width` best candidates.",
        ),
        Mistake(
            lambda *given: [each for each in beam_search(*given) if each.endswith(".")],
            "Your answer returns only the outputs that have ended. Return the whole final beam.",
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
# ## What a search can fix
#
# Now we train lesson 08's model, which reverses digits. The next cell runs your search and the
# course's `models.beam_search`. **Verify** that both searches find the same best output.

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
    "Greedy decoding gets about half of the 500 held-out outputs right. How many does a beam of width 20 get right?",
    right=3,
    choices=[
        (
            "Nearly all",
            "A beam can get nearly all the outputs right only if the model's likeliest output is nearly always right.",
        ),
        (
            "About three in four",
            "The search looks for the model's likeliest output. How often is that output right?",
        ),
        (
            "Slightly more than greedy",
            "A wide beam finds the model's likeliest output. When the greedy output is wrong, the likeliest output is usually wrong too.",
        ),
        (
            "Exactly as many as greedy",
            "Some errors come only from a bad early choice, as in the tiny model above. Beam search fixes those errors.",
        ),
    ],
)

# %% [markdown]
# When an output is wrong, we can compare its probability with the probability of the right output.
#
# - If the right output is likelier, the search missed it. This is a **search error**.
# - If the wrong output is likelier, a better search cannot help. This is a **model error**.


# %%
# demo: count both kinds
@torch.no_grad()
def log_p(outputs):  # the log-probability of each output. `gather` picks out its own tokens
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
# A small width is enough to remove nearly all the search errors. An even wider beam does not help.
# Many outputs are still wrong, because of model errors: **the model's likeliest output is often
# wrong.**
#
# </details>
#
# In the course's stored runs on reversing digits, a beam of width 5 raised the fraction of right
# outputs by about two percentage points. On the task of pronouncing words, the gain was smaller. On
# both tasks, beam search was not clearly better than training for a little longer. The page
# `docs/cures.md` has the numbers.
#
# ## Why a search prefers short outputs
#
# Each token multiplies an output's probability by a number below 1. A search for the likeliest
# output therefore favours short outputs. The effect is clearest when many outputs are right. Here
# is lesson 12's model that writes molecules as text, with stored weights. **What will a very wide
# beam write?**

# %%
# demo: the likeliest molecule
molecules, writer = models.Molecules(), models.stored_model("writer")
for width in (1, 5, 200):
    [output] = models.beam_search(writer, molecules.train.source[:1], molecules.max_length, width)
    print(f"width {width:3}:", "".join(molecules.symbols(output)), "" if END in output else "…")
lengths = [len(target) - 1 for _, target in molecules.train.pairs()]
print(f"The molecules that it was trained on have {np.mean(lengths):.0f} symbols on average.")

# %% [markdown]
# Greedy decoding repeats C (a carbon atom) without ending. The wider beams avoid this loop, but
# their molecule is shorter than a typical molecule. Translation models also prefer outputs that are
# too short. Stahlberg and Byrne (2019) found that one model's likeliest translation was empty for
# more than half of the sentences.
#
# The usual fix is **length normalisation**, which ranks finished outputs by this score:
#
# $$\frac{\log p_1 + \dots + \log p_T}{T^{\alpha}}$$
#
# Here $p_1, \dots, p_T$ are the probabilities of the output's $T$ tokens, including the end token.
# You choose the power $\alpha$ (alpha). At $\alpha = 0$, the score is the logarithm of the output's
# probability, or its *log-probability*. At $\alpha = 1$, it is the mean log-probability per token.
#
# ### Exercise: normalise for length
#
# *Code · 9 minutes · 1 point.* Write `normalised_scores`. Each item of `outputs` is a list of the
# token probabilities of one finished output. Return a list with the score of each output.


# %% answer="normalised_scores"
def normalised_scores(outputs, alpha):
    ### BEGIN SOLUTION
    # The sums are negative. A larger divisor moves a score nearer to 0, so the score improves.
    return [np.log(p).sum() / len(p) ** alpha for p in outputs]
    ### END SOLUTION


# %% spec="normalised_scores" points=1
LENGTH_OFF = Advice(
    "The length that you use is too large by 1, or too small by 1. T is the number of entries in the output's list."
)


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
        (
            "What is T?",
            "T is the length of that output's own list. To raise it to a power in Python, use `**`.",
        ),
    ],
    mistakes=[
        Mistake(
            scored_by(lambda p, n, a: -np.log(p).sum() / n**a),
            "The sign is wrong. A score is made from log-probabilities, so it is negative. A higher score is better.",
        ),
        Mistake(
            scored_by(lambda p, n, a: p.prod() / n**a),
            "Your code divides the probability itself, so a long output gets an even worse score. Divide the log of the probability.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).mean()),
            "Your answer is right only for α = 1. Raise the length to the power `alpha`.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() * n**a),
            "Your answer multiplies by the length. Divide by it.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() / (n * a)),
            "Your code multiplies the length by α. Raise the length to the power α instead, with `**`.",
        ),
        Mistake(
            scored_by(lambda p, n, a: p.sum() / n**a),
            "Your answer adds the probabilities themselves. Take the log of each one first.",
        ),
        Mistake(scored_by(lambda p, n, a: np.log(p.sum()) / n**a), mistakes.LOG_OF_SUM),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).mean() / n**a),
            "Your answer divides by the length twice, because taking a mean already divides by the length. Take the sum of the logs.",
        ),
        Mistake(scored_by(lambda p, n, a: np.log(p).sum() / (n + 1) ** a), LENGTH_OFF),
        Mistake(scored_by(lambda p, n, a: np.log(p).sum() / np.float64(n - 1) ** a), LENGTH_OFF),
        Mistake(
            lambda outputs, a: [np.log(p).sum() / len(outputs) ** a for p in outputs],
            "Your answer divides by the number of outputs. T is the length of each output's own list.",
        ),
        Mistake(
            scored_by(lambda p, n, a: np.log(p).sum() / a**n),
            "Your answer raises `alpha` to the power of the length. Raise the length to the power `alpha`.",
        ),
    ],
    also_right=scored_by(lambda p, n, a: math.log(math.prod(p)) * n**-a),
    convert=list,
)

# %% [markdown]
# ## Sampling with care
#
# When many outputs are right, we sample to get varied outputs. But sampling sometimes draws a very
# unlikely token, which can spoil the output. Two settings reduce this risk.
#
# - The **temperature** $\tau$ (tau) changes the probabilities. Raise each probability to the power
#   $1/\tau$, and divide the results by their sum. (Dividing the logits by $\tau$ has the same
#   effect.) A temperature below 1 favours likely tokens. Near 0, sampling becomes greedy decoding.
# - **Top-p**, or *nucleus sampling*, removes unlikely tokens. Suppose that the probabilities are
#   0.5, 0.3, 0.15 and 0.05, and `top_p` is 0.7. We keep tokens, likeliest first, until their sum is
#   at least `top_p`. Here we keep two tokens, whose sum is 0.8. We divide by that sum, so the new
#   probabilities are 0.5 / 0.8, 0.3 / 0.8, 0 and 0.
#
# ### Exercise: reshape the probabilities
#
# *Code · 27 minutes · 2 points.* `p` is an unsorted numpy array of one step's probabilities, which
# are all different. Write `reshaped`, which applies the temperature first and top-p second. Return
# the new probabilities, in the order of `p`. `np.argsort(-p)` lists the positions in `p`, from the
# likeliest token to the least likely.


# %% answer="reshaped"
def reshaped(p, temperature, top_p):
    ### BEGIN SOLUTION
    p = p ** (1 / temperature)
    p = p / p.sum()
    # A token is kept if the probabilities of the likelier tokens add up to less than top_p.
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
    "The probabilities of the tokens that you keep add up to less than `top_p`. Also keep the token that makes the sum reach or pass `top_p`."
)


ONE_BY_ONE = Advice(
    "Your answer tests each token's own probability. Instead, add up the probabilities, likeliest first, and compare the sum so far with `top_p`."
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
    "When the likeliest tokens add up to exactly `top_p`, your code keeps one token too many. A sum equal to `top_p` is enough, so check your `>` or `<=`."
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
            "Apply the temperature first. Compute `p ** (1 / temperature)`, and divide the result by its sum.",
        ),
        (
            "Which tokens are kept?",
            "Start from an array of zeros. Copy the probabilities into it one at a time, likeliest first. Stop when the sum of the array is at least `top_p`.",
        ),
        (
            "My probabilities do not add up to 1",
            "Divide by the sum again after you remove the unlikely tokens.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda p, t, top: reshaped(p, 1 / t, top),
            "The power must be 1 / temperature. A low temperature then makes the likely tokens even more likely.",
        ),
        Mistake(
            lambda p, t, top: reshaped(p, 1, top),
            "The temperature has no effect here. Dividing every probability by the same number does not change their proportions. Raise them to the power `1 / temperature`.",
        ),
        Mistake(
            lambda p, t, top: heated(reshaped(p, 1, top), t),
            "Your answer applies top-p to the original probabilities. Apply the temperature first, because it can change which tokens are kept.",
        ),
        Mistake(one_too_few, STOPS_SHORT),
        Mistake(before_the_crossing, STOPS_SHORT),
        Mistake(lambda *given: one_too_few(*given, keeps_one=False), STOPS_SHORT),
        Mistake(lambda *given: one_too_few(*given, slack=-1e-9, keeps_one=False), STOPS_SHORT),
        Mistake(past_top_p, GOES_PAST),
        Mistake(lambda *given: one_too_few(*given, slack=-1e-9), STOPS_SHORT),
        Mistake(
            up_to_the_first_past,
            "At `top_p = 1`, rounding can leave the whole sum just under 1. The sum then never reaches `top_p`, and your code keeps only one token. It should keep all the tokens.",
        ),
        Mistake(
            cut_unscaled,
            "After you raise the probabilities to the power `1 / temperature`, they no longer add up to 1. Divide by their sum before you compare them with `top_p`.",
        ),
        Mistake(
            lambda p, t, top: reshaped(np.exp(p), t, top),
            "Your answer treats the entries of `p` as logits. They are probabilities, so raise them to a power, or take their logs first.",
        ),
        Mistake(
            lambda p, t, top: only(heated(p, t), heated(p, t).cumsum() - heated(p, t) < top),
            "Your code adds up the probabilities in the order of `p`. Start with the likeliest token instead.",
        ),
        Mistake(
            lambda p, t, top: only(heated(p, t), mass_above(-heated(p, t)) > -top),
            "Your answer starts from the least likely token. `np.argsort` puts the smallest value first, so pass it `-p`.",
        ),
        Mistake(
            lambda p, t, top: only(
                heated(p, t), np.arange(len(p)) < (reshaped(p, t, top) > 0).sum()
            ),
            "Your code keeps the right number of tokens, but it takes the first tokens in `p`. Keep the likeliest tokens instead.",
        ),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) >= top), ONE_BY_ONE),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) <= top), ONE_BY_ONE),
        Mistake(lambda p, t, top: only(heated(p, t), heated(p, t) >= 1 - top), ONE_BY_ONE),
        Mistake(
            lambda p, t, top: only(p, reshaped(p, t, top) > 0),
            "The right tokens are kept, but with their original probabilities. Use the probabilities that you got after applying the temperature.",
        ),
        Mistake(
            lambda p, t, top: reshaped(p, t, top)[reshaped(p, t, top) > 0],
            "The dropped tokens are missing. Keep them in the array, with a probability of 0.",
        ),
        Mistake(
            lambda p, t, top: (
                reshaped(p, t, top) * heated(p, t)[reshaped(p, t, top) > 0].sum() / top
            ),
            "Your answer divides by `top_p`. The probabilities that you keep can add up to more than `top_p`, so divide by their sum instead.",
        ),
        Mistake(
            not_scaled,
            "The right tokens are kept, but their probabilities no longer add up to 1. Divide by their sum.",
        ),
        Mistake(
            lambda p, t, top: -np.sort(-reshaped(p, t, top)),
            "The probabilities are sorted, so their positions no longer match their tokens. Return them in the order of `p`.",
        ),
    ],
    also_right=lambda p, t, top: only(heated(p, t), mass_above(heated(p, t)) < top),
    observe=observe_step,
)

# %% [markdown]
# Try both settings on the molecule model. A sample is **valid** if it describes a possible
# molecule. A valid sample is **novel** if it is a new molecule. It must differ from all the
# training data and from all earlier samples. **Can you make 95% of the samples valid? Which
# settings give the most novel samples?**


# %%
# demo: each move of a slider draws 1,000 samples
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
# Lowering either setting a little gives more valid samples, without any training. But the model
# also repeats the same few molecules more often. The number of novel samples is highest at a
# temperature a little below 1. With very low settings, fewer samples are valid, because the model
# repeats C as greedy decoding did.
#
# </details>
#
# ## BLEU
#
# No simple rule can check a translation. We usually compare it with a *reference*, which is one
# right translation. The **BLEU** score counts the **n-grams** that the two texts have in common. An
# n-gram is $n$ words in a row.
#
# 1. For each $n$ from 1 to 4, find the **precision**: the fraction of the output's n-grams that are
#    in the reference. Suppose that the output has "man" three times, but the reference has it only
#    once. Then we count only one match. This rule is called *clipping*.
# 2. Multiply the four precisions, and take the fourth root. This is their *geometric mean*.
# 3. A very short output can easily have high precision. Let $c$ be the number of words in the
#    output, and $r$ the number in the reference. If $c < r$, multiply the score by the **brevity
#    penalty** $e^{1 - r/c}$.
#
# Python's `Counter` counts items. The operator `&` does the clipping, because it keeps the smaller
# of two counts.

# %%
said, meant = Counter(["a", "man", "a", "man"]), Counter(["a", "man", "rides", "a", "horse"])
print(said & meant, f"so the precision for n = 1 is {(said & meant).total()} / {said.total()}")

# %% [markdown]
# ### Exercise: write BLEU
#
# *Code · 27 minutes · 3 points.* Write `bleu` for one output and one reference. Each is a string of
# words separated by spaces. The output has at least four words. Return a number from 0 to 1. Use
# `ngrams` to count the n-grams in a list of words.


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
    # A long output needs no penalty, because its extra words already lower the precision.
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
    "Your answer is the ordinary mean of the precisions. BLEU takes the fourth root of their product."
)
NO_4_GRAMS = Advice("The 4-grams are left out. `range(1, 4)` stops at 3.")
EACH_ONCE = Advice(
    "An n-gram that appears twice is counted only once. `len` and `set` ignore the repeats in a Counter. Use the Counter's `.total()`, which counts the repeats too."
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
            "`split()` turns a string into a list of words. Call the output's list `said`, and the reference's list `meant`. For each n, `ngrams(said, n) & ngrams(meant, n)` holds the n-grams that are in both lists. `.total()` adds up the counts in a Counter.",
        ),
        (
            "I get a math domain error",
            "A precision can be 0, and the log of 0 is not defined. Avoid logs: multiply the four precisions, and raise the product to the power 0.25.",
        ),
        (
            "A long output scores too high",
            "The brevity penalty applies only when the output is shorter than the reference. Otherwise, the score is multiplied by 1.",
        ),
    ],
    mistakes=[
        Mistake(bleu_with(mean=np.mean), ORDINARY_MEAN),
        Mistake(bleu_with(mean=lambda p: np.mean(p) * all(p)), ORDINARY_MEAN),
        Mistake(
            bleu_with(mean=np.prod),
            "Your answer is the product of the four precisions. Take its fourth root.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: 1),
            "There is no brevity penalty here, so a short output scores too well.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: np.exp(1 - r / c)),
            "Your code raises the score of an output that is longer than the reference. The brevity penalty must never be above 1.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: min(1, np.exp(1 - c / r))),
            "The two lengths are swapped. Divide the length of the reference by the length of the output.",
        ),
        Mistake(
            bleu_with(clips=False),
            "Your code counts a repeated n-gram every time that it appears in the output. Do not count an n-gram more times than it appears in the reference.",
        ),
        Mistake(
            bleu_with(recall=True),
            "Your answer divides by the number of n-grams in the reference. Divide by the number of n-grams in the output.",
        ),
        Mistake(bleu_with(longest=3), NO_4_GRAMS),
        Mistake(bleu_with(longest=3, mean=lambda p: np.prod(p) ** 0.25), NO_4_GRAMS),
        Mistake(
            bleu_with(mean=lambda p: np.prod(p) / 4),
            "Your answer divides the product by 4. For the fourth root, write `** (1 / 4)`, with the brackets.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: min(1, c / r)),
            "Your code uses the ratio of the two lengths as the brevity penalty. Use the lesson's formula instead, which has an exponential.",
        ),
        Mistake(
            bleu_with(penalty=lambda c, r: max(1, np.exp(1 - r / c))),
            "The penalty is applied to the wrong outputs. It should be below 1 if the output is shorter than the reference, and 1 otherwise.",
        ),
        Mistake(
            lambda o, r: bleu_with(penalty=lambda *_: min(1, np.exp(1 - len(r) / len(o))))(o, r),
            "Your brevity penalty measures the lengths in letters. Measure both lengths in words.",
        ),
        Mistake(bleu_counting(lambda shared, own, n: len(shared) / len(own)), EACH_ONCE),
        Mistake(bleu_counting(lambda shared, own, n: len(shared) / own.total()), EACH_ONCE),
        Mistake(bleu_counting(lambda shared, own, n: shared.total() / len(own)), EACH_ONCE),
        Mistake(
            bleu_counting(lambda shared, own, n: shared.total() / (own.total() + n - 1)),
            "Your answer divides by the number of words. To get a precision, divide by the number of n-grams in the output. For n above 1, there are fewer n-grams than words.",
        ),
        Mistake(
            bleu_with(split=list),
            "Your answer counts n-grams of letters. Split each string into words first.",
        ),
        Mistake(lambda *given: 100 * bleu(*given), mistakes.PERCENT_FOR_SHARE),
    ],
    also_right=bleu_with(),
)

# %% [markdown]
# Papers compute BLEU with a standard tool, `sacrebleu`, which reports scores from 0 to 100. For
# many sentences, the tool first adds up the n-gram counts from every sentence. Then it computes the
# precisions. **Verify** that your function agrees with the tool on one sentence.

# %%
# demo: compare with the standard tool
my_bleu = yours_or_ours("bleu")
output, reference = "a man rides a horse on a beach", "a man rides a brown horse on the beach"
standard = sacrebleu.corpus_bleu([output], [[reference]], smooth_method="none").score
print(f"yours {100 * my_bleu(output, reference):.2f}, sacrebleu {standard:.2f}")

# %% [markdown]
# ### BLEU can prefer a wrong output
#
# In unit 3, a caption names the coloured shapes in a scene, and any order is right. Suppose that
# the references always sort the objects by colour. We compare two simple programs that write
# captions:
#
# - The **careful** program names every object correctly, but in the order of the grid cells.
# - The **mimic** copies the order of the reference, but always gets the last shape wrong.

# %% forecast="bleu-ranks"
MultipleChoice(
    "The careful program is always right, and the mimic is never right. Which program gets the higher BLEU?",
    right=2,
    choices=[
        (
            "The careful program",
            "The careful program writes every word of the reference. But most 3-grams and 4-grams include words from two objects, so they depend on the order.",
        ),
        (
            "The mimic",
            "One wrong word at the end spoils only one n-gram of each length. A different order spoils many more n-grams.",
        ),
        (
            "They are equal, since both have nearly all the words",
            "Having the right words is enough only for n = 1. Longer n-grams also depend on the order.",
        ),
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
# We designed these two programs to show that BLEU can prefer a wrong output. BLEU only measures how
# similar an output is to the reference. If you can test directly whether an output is right, use
# that test.
#
# </details>
#
# ### Written answer: a wider beam?
#
# *In words · 8 minutes · 2 points.* A translation model often leaves out the end of the sentence. A
# colleague raised the beam's width from 5 to 50, and the outputs became even shorter. The colleague
# now proposes 500. In four or five sentences, explain why the outputs became shorter. Say what you
# would measure to confirm your explanation, and what you would try.
#
# *Rubric.* One point for explaining why a better search gives shorter outputs. For the second
# point, give a measurement that separates search errors from model errors, and suggest a fix.

# %% [markdown] written="wider_beam" points=2
# Every token lowers an output's probability, so the model may prefer a translation that stops
# early. A wider beam is better at finding that short translation. For each output that is too
# short, I would compare its log-probability with the log-probability of the reference. If the short
# outputs are likelier, these are model errors, and a width of 500 will only find more of them. I
# would then keep the narrow beam, use length normalisation with α chosen on held-out data, and
# check both the lengths and BLEU.

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model gives the right output a probability of 0.2. Beam search returns a wrong output with a probability of 0.3. What could fix this error?",
        right=3,
        choices=[
            (
                "A wider beam",
                "A wider beam might find the right output, but would still rank it below the wrong output.",
            ),
            (
                "A search of every output",
                "That search returns an output with a probability of at least 0.3, so it cannot return the right output.",
            ),
            (
                "A better model",
                "The wrong output is likelier than the right output, so this is a model error. A search only looks for the output that the model finds likeliest.",
            ),
        ],
    ),
    MultipleChoice(
        "What does a temperature of 0.5 do to greedy decoding?",
        right=1,
        choices=[
            (
                "Nothing",
                "The temperature does not change which token is likeliest.",
            ),
            (
                "It makes loops likelier",
                "A low temperature can make loops likelier in sampling. But greedy decoding takes the same token at any temperature.",
            ),
            (
                "It makes the outputs shorter",
                "At any temperature, greedy decoding chooses the end token only when it is the likeliest token. So the length does not change.",
            ),
        ],
    ),
    MultipleChoice(
        "Does beam search remove exposure bias?",
        right=2,
        choices=[
            (
                "Yes, since it can undo an earlier error",
                "Beam search can replace a prefix with a likelier prefix. But the model that scores these prefixes was still trained only on true prefixes.",
            ),
            (
                "No, although it avoids some errors",
                "Training is unchanged, and the model still reads prefixes that it wrote itself.",
            ),
            (
                "No, and it cannot make more outputs right",
                "On the task of reversing digits, beam search got more outputs right than greedy decoding in all five stored runs.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Beam search fixes search errors, which were rare here. It cannot fix model errors.
# - A lower temperature or top-p can give more valid outputs, but less variety. Try these settings
#   first, because they need no training.
# - BLEU measures similarity to a reference. When many outputs are right, a right output can get a
#   low score.
#
# ## Further reading
#
# - Stahlberg and Byrne (2019, arXiv 1908.10090) study search errors and model errors.
# - Holtzman et al. (2019, arXiv 1904.09751) introduce top-p sampling.
# - Papineni et al. (2002), *BLEU: a Method for Automatic Evaluation of Machine Translation*.
# - Post (2018, arXiv 1804.08771) introduces `sacrebleu`.
#
# The [glossary](glossary.md) explains the course's terms.
