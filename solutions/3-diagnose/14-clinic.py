# %% [markdown]
# # 14 · The clinic
#
# **It validates well and generates badly. Is that exposure bias, or is it a bug?**
#
# You will learn four questions that tell the causes apart, use them on models with a hidden fault,
# and then on a model of your own. The lesson takes about <!--time 14-->115 minutes<!---->.

# %%
import numpy as np
import torch

import course_utils as course
from course_utils import clinic, diagnose, diagnose_hugging_face, models

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import Advice, Exercise, Mistake, MultipleChoice, mistakes

# %% [markdown]
# ## Two paths
#
# Every sequence model is run by two pieces of code, often written months apart.
#
# - The **forced path**, `score(source, target)`, is used in training and validation. It returns a
#   row of logits for each token, and row $t$ predicts `target[t]`.
# - The **serving path**, `generate(source, prefix)`, is used at inference. It returns the greedy
#   continuation of a prefix, which is normally empty.
#
# Exposure bias is only one of the ways in which the first can look good while the second is bad.
# The others are cheaper to find and to mend, so we ask about them first.
#
# ## Question 1: is the score honest?
#
# Measure the self-fed accuracy yourself, and set it beside the reported one. If the reported score
# equals the *forced* accuracy, the evaluation still has the teacher in it. If it is higher than
# both, it counts something besides the real tokens, such as the padding.
#
# ### Exercise: take the padding out
#
# *By hand · 4 minutes · 1 point.* A batch of outputs is padded to 80 cells, of which 30 are real
# tokens. The evaluation scores all 80, finds every padding cell right, and reports 85%. Set
# `real_accuracy` to the accuracy on the real tokens, as a number between 0 and 1.

# %% answer="real_accuracy"
### BEGIN SOLUTION
# 85% of 80 is 68 hits. The 50 padding cells are among them, which leaves 18 of 30.
real_accuracy = (68 - 50) / 30
### END SOLUTION


# %% spec="real_accuracy" points=1
def share_of_real(reported, cells, real):
    return (reported * cells - (cells - real)) / real


Exercise(
    given={"reported": 0.85, "cells": 80, "real": 30},
    hints=[
        (
            "Where do I start?",
            "Turn the percentage into a count: how many of the 80 cells were marked right?",
        ),
        (
            "What about the padding?",
            "Every padding cell is among those. Take them out of the count, and out of the total.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda reported, cells, real: reported,
            "This is the reported figure, with the padding still in it.",
        ),
        Mistake(
            lambda reported, cells, real: reported - (cells - real) / cells,
            "The padding is out of the hits, but still in the total. Divide by the number of real tokens.",
        ),
        Mistake(lambda *given: 100 * share_of_real(*given), mistakes.PERCENT_FOR_SHARE),
        Mistake(
            lambda reported, cells, real: reported * cells / real,
            "The padding is out of the total, but still among the hits. An accuracy cannot exceed 1.",
        ),
        Mistake(
            lambda reported, cells, real: real / cells,
            "This is the share of the cells that are real. Count the hits, take out the padding's, and divide by the real tokens.",
        ),
        Mistake(
            lambda reported, cells, real: reported * real / cells,
            "This spreads the hits evenly, but every padding cell is a hit. Take those out of the count first.",
        ),
        Mistake(
            lambda reported, cells, real: reported * cells - (cells - real),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda reported, cells, real: (reported * cells - real) / (cells - real),
            "The real tokens and the padding have changed places. It is the padding that is all right.",
        ),
    ],
    also_right=1 - 0.15 * 80 / 30,
)

# %% [markdown]
# ## Question 2: is each path sound?
#
# The code around a model is called its **harness**: the shift, the mask, the loop.

# %% forecast="bug-and-loss"
MultipleChoice(
    "Someone finds a bug in their harness, mends it, and trains again. The validation loss is now much higher than before. What is the likeliest story?",
    right=1,
    choices=[
        (
            "The bug was leaking the answers",
            "A missing shift or mask flatters the loss, in validation as in training. The higher number is the first honest one, so compare the outputs before you undo the change.",
        ),
        (
            "The mend has brought in a new bug",
            "It can happen. But ask which way the commonest bugs of a harness move the loss.",
        ),
        (
            "The bug was acting as useful noise",
            "Noise can help a little. It seldom makes a large difference to a held-out loss.",
        ),
    ],
)

# %% [markdown]
# You can test a harness without reading it. Call each path twice: the results must be the same, or
# something random is still switched on. Then change one token of the target, and see which rows of
# the forced path move. A row that depends on the token that it predicts, or on a later one, is
# peeking.
#
# A path can also be blind to the future, and still be wired wrongly. Three more tests find that.
#
# | test | it fails if |
# |---|---|
# | Compare row $t$ with `target[t + 1]` as well | that fits better: the labels were shifted twice |
# | Give it another example's source | the loss stays the same: the source never reaches the decoder |
# | Look at the last row | the end token is never the likeliest: it was left out of the training loss |
#
# ### Exercise: catch it peeking
#
# *Code · 15 minutes · 2 points.* Write `peeks`. Here `score(target)` takes a numpy array of token
# ids and returns an array with one row for each; there is no source. Add 1 to the token at index
# `t`, and return `True` if that changes a row which has no business seeing it.


# %% answer="peeks"
def peeks(score, target, t):
    ### BEGIN SOLUTION
    other = target.copy()
    other[t] += 1
    # Rows 0 to t come before token t is fed. The later ones may read it.
    return not np.allclose(score(target)[: t + 1], score(other)[: t + 1])
    ### END SOLUTION


# %% spec="peeks" points=2
def changed(score, target, t, rows):
    other = target + (np.arange(len(target)) == t)
    return not np.allclose(score(target)[rows], score(other)[rows])


def a_sound_path(target):
    return np.outer(np.cumsum([1, *target[:-1]]), [1.0, -1.0])


def an_unshifted_path(target):
    return np.outer(np.cumsum(target), [1.0, -1.0])


def a_path_that_leaks_into_row_0(target):
    logits = a_sound_path(target)
    logits[0] += [target.sum(), 0]
    return logits


def peeks_another_way(score, target, t):
    before = score(target)
    target[t] += 1
    return any((old != new).any() for old, new in zip(before[: t + 1], score(target), strict=False))


def a_path_that_leaks_faintly(target):
    """One logit falls a little, and the likeliest token stays the same."""
    logits = a_sound_path(target)
    logits[1, 1] -= 0.01 * target[2]
    return logits


def a_path_that_reads_one_ahead(target):
    return np.outer([*target[1:], 0], [1.0, -1.0])


def draw_path(d):
    paths = [a_sound_path, an_unshifted_path, a_path_that_reads_one_ahead]
    target = d.table(d.token, d.size + 1)
    return {"score": d.shuffled(paths)[0], "target": target, "t": d.whole(0, d.size)}


Exercise(
    cases=[
        {"score": an_unshifted_path, "target": [5, 3], "t": 0},
        {"score": a_sound_path, "target": [5, 3], "t": 0},
        {"score": a_sound_path, "target": [4, 7, 3, 6], "t": 2},
        {"score": an_unshifted_path, "target": [4, 7, 3, 6], "t": 2},
        {"score": a_path_that_leaks_into_row_0, "target": [4, 7, 3, 6], "t": 2},
        {"score": a_path_that_leaks_faintly, "target": [4, 7, 3, 6], "t": 2},
    ],
    draw=draw_path,
    hidden=[
        {"score": lambda y: np.outer(np.r_[1, y[:-1]], [2, 3]), "target": [8, 3, 9, 4], "t": 1},
        {"score": lambda y: np.outer(y, [2, 3]), "target": [8, 3, 9, 4], "t": 1},
        {"score": lambda y: np.outer(np.r_[y[1:], 0], [2, 3]), "target": [8, 3, 9, 4], "t": 2},
    ],
    hints=[
        (
            "Where do I start?",
            "Make `other = target.copy()`, add 1 to `other[t]`, and call `score` on both.",
        ),
        (
            "It says True for a sound path",
            "Row t + 1 is fed token t, so it is right to change. Compare rows 0 to t only: `[: t + 1]`. `np.allclose(a, b)` says whether two arrays agree.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(t)),
            "This leaves out row t itself. That row predicts token t, so it is the first that must not see it.",
        ),
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(None)),
            "This compares the later rows too. They are meant to read token t, so a sound path is accused.",
        ),
        Mistake(
            lambda s, target, t: changed(s, target, t, slice(t, t + 1)),
            "This looks at row t alone. A leak can also reach any row before it.",
        ),
        Mistake(
            lambda s, y, t: bool((s(y) != s(y + (np.arange(len(y)) == t)))[: t + 1].all()),
            "This reports a leak only if every entry changes. One changed entry is enough: `any`, not `all`.",
        ),
        Mistake(
            lambda score, target, t: False,
            "This never finds a leak. Do both calls get the same target? `other = target` is one array under two names, so use `.copy()`.",
        ),
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(t + 1, None)),
            "This compares the rows after t, which are meant to read token t. Look at the rows up to and including t.",
        ),
    ],
    also_right=peeks_another_way,
)

# %% [markdown]
# ## Question 3: do the paths agree?
#
# Give both paths the same source and the same prefix. They should be one function, so they must
# choose the same next token. If they do not, there is a **mismatch**. Both have read the same
# tokens, so this cannot be exposure bias. *Where* they first part tells you where to look.
#
# | they part | look at |
# |---|---|
# | at the first token | what goes in: the start token, the special tokens, the preparation of the text |
# | from the second token on | what the loop carries from step to step, such as the hidden state |
# | always at one length, or at the end token | the limits on length |
# | where an n-gram would come again | a rule against repeats |
#
# ## Question 4: does it fall off after the hand-over?
#
# The **forced-prefix probe**, as we call it, feeds the model $k$ true tokens, hands over, and
# scores the steps that follow. Its **control** is the forced accuracy at the same steps. Without
# that, a model that is merely weak at late steps would look guilty too.
#
# A fall below the control is not yet compounding. As in lesson 08, one dropped token puts a right
# tail out of line, and in a translation a fair paraphrase leaves the reference too. So align the
# output, and ask whether it ever **comes back**. `diagnose` also checks that the references do not
# look like the model's own samples, as those of the null do.
#
# `diagnose` asks questions 2, 3 and 4 in turn. We try it on a model whose trouble we know. It reads
# digits, and writes the last digit of each running total: 3 7 1 9 gives 3 0 1 0. Its harness is
# sound. But it has learned to add each digit to the total that it was *fed*, so after one slip
# every later total is wrong.

# %% forecast="later-hand-over"
MultipleChoice(
    "This model has real exposure bias. We feed it five true tokens and hand over. On the very next step, how does its accuracy compare with the control?",
    right=2,
    choices=[
        ("A little lower", "Lower needs a cause, and so far it has read no token of its own."),
        (
            "Exactly the same",
            "Up to there both have had the same inputs. The gap can open only on later steps, so a drop at the hand-over itself would point to a mismatch.",
        ),
        (
            "As low as if it had had no help at all",
            "Its own earlier slips are what drags a free run down, and this run has none behind it.",
        ),
    ],
)

# %% [markdown]
# This takes about fifteen seconds. In the outputs, see what follows the first wrong digit. In the
# plot, follow each dashed line from where it begins. The lines meet again at the last step, which
# is only the end token.

# %%
# demo: trains a model
known = models.ExposureBias(seed=0)
diagnose(known.score, known.generate, known.pairs, eos=2, decode=known.decode)

# %% [markdown]
# `eos` is the id of the end token, `decode` turns ids into text, and ± gives the margin of error.
# The report names each fault that it has *found*, and gives one of six verdicts.
#
# | verdict | evidence |
# |---|---|
# | `harness` | one path is broken in itself: it peeks, never ends, ignores its source, or changes from call to call |
# | `mismatch` | each path looks sound, but they disagree on the same prefix |
# | `exposure-bias` | they agree, and the model suffers from it: after an error, its own runs do not come back |
# | `weak-model` | most of its errors are there with a true prefix too |
# | `healthy` | its whole outputs are good |
# | `inconclusive` | the evidence does not decide, as when the outputs may be fair paraphrases |
#
# If you can judge a whole output yourself, pass that function as `is_right=`, and more cases can be
# decided. `diagnose` never sees the owner's evaluation, so question 1 is left to you.
#
# ### Exercise: score the probe
#
# *Code · 24 minutes · 2 points.* Write `accuracy_after`. `targets` is a list of token lists.
# `outputs` holds what the model generated after being fed the first `k` tokens of each, without
# those `k`. Return the share of all the remaining target tokens that it got right. An output may be
# too long or too short: extra tokens are ignored, and missing ones are wrong.


# %% answer="accuracy_after"
def accuracy_after(outputs, targets, k):
    ### BEGIN SOLUTION
    right = total = 0
    for output, target in zip(outputs, targets, strict=True):
        rest = target[k:]  # what the output should be
        right += sum(said == true for said, true in zip(output, rest, strict=False))
        total += len(rest)  # so positions that it never reached count against it
    return right / total
    ### END SOLUTION


# %% spec="accuracy_after" points=2
PROBE_MISALIGNED = Advice(
    "This compares the output with the start of the target. The output begins after the k true tokens.",
    see="Question 4: does it fall off after the hand-over?",
)


def prefix_counted(outputs, targets, k):
    return accuracy_after([t[:k] + o for o, t in zip(outputs, targets, strict=True)], targets, 0)


def short_forgiven(outputs, targets, k):
    cut = [t[: k + len(o)] for o, t in zip(outputs, targets, strict=True)]
    return accuracy_after(outputs, cut, k)


def accuracy_after_another_way(outputs, targets, k):
    hits = [
        position - k < len(output) and output[position - k] == target[position]
        for output, target in zip(outputs, targets, strict=True)
        for position in range(k, len(target))
    ]
    return np.mean(hits)


def draw_probe(d):
    k = d.whole(0, 3)
    targets = [d.table(d.token, k + d.whole(1, 4)) for _ in range(d.size)]
    outputs = [d.with_slips([*target[k:], 3, 4])[: d.whole(0, 6)] for target in targets]
    return {"outputs": outputs, "targets": targets, "k": k}


def divided_by(count):
    def accuracy(outputs, targets, k):
        rests = [target[k:] for target in targets]
        hits = accuracy_after(outputs, targets, k) * sum(map(len, rests))
        return hits / sum(count(len(o), len(r), k) for o, r in zip(outputs, rests, strict=True))

    return accuracy


Exercise(
    cases=[
        {"outputs": [[7, 9]], "targets": [[5, 7, 2]], "k": 1},
        {"outputs": [[6, 2]], "targets": [[5, 7, 6, 4, 2]], "k": 2},
        {
            "outputs": [[4, 2], [3, 8, 8, 8, 8, 2]],
            "targets": [[9, 4, 2], [6, 3, 5, 8, 2]],
            "k": 1,
        },
    ],
    draw=draw_probe,
    hidden=[
        {"outputs": [[8], [5, 6, 2]], "targets": [[3, 4, 8, 7, 2], [9, 9, 5, 2]], "k": 2},
        {"outputs": [[4, 4, 3, 2]], "targets": [[4, 6, 3, 5, 2]], "k": 0},
    ],
    hints=[
        (
            "What lines up with what?",
            "An output begins where the true prefix ended, so `output[0]` is its try at `target[k]`.",
        ),
        (
            "The lengths differ",
            "`zip(output, target[k:])` stops at the shorter, which is fine for counting the hits. Count the total from `target[k:]` alone.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda outputs, targets, k: accuracy_after(
                outputs, [target[: len(target) - k] for target in targets], 0
            ),
            PROBE_MISALIGNED,
        ),
        Mistake(lambda outputs, targets, k: accuracy_after(outputs, targets, 0), PROBE_MISALIGNED),
        Mistake(
            lambda outputs, targets, k: np.mean(
                [accuracy_after([o], [t], k) for o, t in zip(outputs, targets, strict=True)]
            ),
            mistakes.MEAN_OF_ROW_MEANS,
        ),
        Mistake(
            prefix_counted,
            "This gives the model credit for the k tokens that it was handed, so a later hand-over always looks better.",
        ),
        Mistake(
            short_forgiven,
            "This leaves out the positions that a short output never reached. They count as wrong.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: rest + k),
            "This divides by the whole targets. The first k tokens were handed over, so they are not among those to get right.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: said),
            "This divides by the length of the outputs. Divide by the number of target tokens that remain.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: max(said, rest)),
            "This counts an output's extra tokens as wrong. They are ignored.",
        ),
        Mistake(
            lambda outputs, targets, k: accuracy_after([o[k:] for o in outputs], targets, k),
            "This cuts k tokens from the outputs too, but they already come without them.",
        ),
    ],
    also_right=accuracy_after_another_way,
    convert=list,
)

# %% [markdown]
# ## The patients
#
# You are dealt three small models at random, from sixteen kinds. Some reverse digits, and some
# write running totals. Each is trained now, which takes about twenty seconds in all. For each one,
# read the owner's report, look at some outputs, and guess before you run `diagnose`. **What is the
# first thing that its owner should mend?** Go through the four questions in order. Four kinds have
# no bug, and one of those has nothing wrong with it at all.

# %%
# demo: trains three models; run it again for new patients
patients = models.deal(3)
clinic(patients)

# %% [markdown]
# You can also probe by hand, in a new cell: each of `patients` has `score`, `generate` and `pairs`.
#
# ### Written answer: a second opinion
#
# *In words · 8 minutes · 2 points.* A colleague's summariser has a validation perplexity of 1.02,
# and writes nonsense from its first word. They plan to retrain it with scheduled sampling. In three
# or four sentences, give your advice.
#
# *Rubric:* one point for a likely cause that fits both observations; one for a test that would
# confirm it, and what you would expect to see.

# %% [markdown] written="second-opinion" points=2
# Do not retrain yet. Many summaries are right, so no honest model could be so sure of each word,
# and exposure bias cannot spoil a first word, which has no prefix. The forced path probably sees
# the token that it predicts, through a missing shift or causal mask. Change one token of a target:
# if the logits of that row or an earlier one move, mend the harness and train again.

# %% [markdown]
# ## Bring your own model
#
# Any model will do, once you have written its two paths. Our example is distilgpt2, a small
# pretrained language model from Hugging Face. This part is optional. It needs a download of about
# 350 MB and nearly 1 GB of memory, which is more than Binder, the free online service, allows. To
# run it on your own computer, first run `%pip install transformers` in a new cell.

# %%
# demo: skipped with a sentence if the model cannot be had
tokenizer, gpt = models.load_pretrained()


def continue_greedily(ids, tokens, eos=None):
    ids = torch.tensor([ids])
    output = gpt.generate(ids, max_new_tokens=tokens, do_sample=False, eos_token_id=eos)
    return output[0, ids.shape[1] :].tolist()


# %% [markdown]
# First let it talk. Then plant an error in a sequence that it knows. **Does it loop? After each
# error, does it go back to the true sequence, or follow the wrong token?**

# %%
# demo
if gpt:
    for prompt, tokens in [
        ("The teacher said that", 24),
        ("1, 2, 3, 4, 5, 6, 7,", 10),
        ("1, 2, 3, 4, 5, 6, 77,", 10),
        ("1, 2, 3, 4, 5, 6, cat,", 10),
    ]:
        output = tokenizer.decode(continue_greedily(tokenizer.encode(prompt), tokens))
        print(f"{prompt} → {output!r}")

# %% [markdown]
# The probe needs a task with one right output, so we have it count up to 20, and call 20 the end
# token. All that `diagnose` needs is in this cell. The slice in `score` is the shift.


# %%
# demo
@torch.no_grad()
def score(source, target):
    return gpt(torch.tensor([source + target[:-1]]), logits_to_keep=len(target)).logits[0]


def generate(source, prefix):
    return continue_greedily(source + prefix, tokens=6, eos=twenty)


if gpt:
    *count, twenty = tokenizer.encode("".join(f" {n}" for n in range(21)))
    pairs = [(count[a:b], [*count[b:], twenty]) for a in range(7, 12) for b in range(14, 18)]
    print(diagnose(score, generate, pairs, eos=twenty))

# %% [markdown]
# Now break it. Take the `[:-1]` out of `score`, or call `gpt.train()` to switch on *dropout*, the
# noise used in training, and run the cell again. **Which check catches each?** (`gpt.eval()`
# switches it off again.)
#
# For a Hugging Face model you need not write the paths at all. One line takes the model, its
# tokenizer and pairs of text. `settings` holds whatever you pass to `generate` when you serve it.
# Here is a popular one, which makes tokens that have already occurred less likely. **What will it
# do to a list with commas?**

# %%
# demo
if gpt:
    texts = [(", ".join(map(str, range(n, 18))) + ",", " 18, 19, 20") for n in range(6, 12)]
    settings = {"repetition_penalty": 2.0}
    print(diagnose_hugging_face(gpt, tokenizer, texts, eos=twenty, settings=settings))

# %% [markdown]
# Then put in a model of your own.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "On the same true prefix, a model's serving path and its forced path choose different tokens. Is that exposure bias?",
        right=3,
        choices=[
            (
                "Yes: the serving path is self-fed",
                "Not yet. On a true prefix it has read no token of its own.",
            ),
            (
                "Yes, if it happens late in the output",
                "Position does not matter while the prefix is the same.",
            ),
            (
                "No: the two paths are not the same function",
                "Look for a difference in the start token, the special tokens or the preprocessing.",
            ),
        ],
    ),
    MultipleChoice(
        "Self-fed accuracy falls from 95% at step 1 to 60% at step 10. What do you need before you call it exposure bias?",
        right=1,
        choices=[
            (
                "The forced accuracy at the same steps",
                "If that falls too, the late steps are simply hard, whoever feeds them.",
            ),
            (
                "The perplexity over all the steps",
                "One average cannot tell whether the forced errors also pile up at the end.",
            ),
            (
                "Nothing more, since a falling curve is the sign of it",
                "A model that is merely weak at late steps draws the same curve.",
            ),
        ],
    ),
    MultipleChoice(
        "A story writer matches only 30% of the reference's tokens when forced, and 5% when self-fed. What do you conclude?",
        right=2,
        choices=[
            (
                "It needs more training",
                "It may, but even a perfect writer could not guess another author's next word.",
            ),
            (
                "Little, because many continuations are right",
                "The checks on the two paths still count. For the rest, judge the outputs themselves.",
            ),
            (
                "It needs scheduled sampling",
                "Where many outputs are right, that is the very case in which lesson 12 saw it do harm.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# New numbers for as long as you like, on all of unit 3. Nothing here is marked.

# %%
course.Drills(unit=3)

# %% [markdown]
# ## Three lines to remember
#
# - Rule out the cheap causes first: a dishonest score, a broken path, two paths that disagree.
# - A model suffers from exposure bias if it falls below the forced control after the hand-over, and
#   does not come back once aligned.
# - Measure the gap before you change the objective.
#
# You can now tell a model that suffers from exposure bias from one that does not. Unit 4 is about
# what to do for one that does. To keep all this fresh, go back to the
# [drills of lesson 07](../1-by-hand/07-self-test.ipynb) in a week.
#
# ## Further reading
#
# - He et al. (2019, arXiv 1905.10617), who measure exposure bias by handing a language model true
#   prefixes and its own.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
