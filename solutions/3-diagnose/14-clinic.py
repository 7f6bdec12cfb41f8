# %% [markdown]
# # 14 · The clinic
#
# **A model does well in validation, but generates bad outputs. Is that exposure bias, or a bug?**
#
# You will learn four questions that find the cause, and use them on models with hidden faults. The
# lesson takes about <!--time 14-->2 hours<!---->.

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
# A sequence model is run by two pieces of code, which we call **paths**.
#
# - The **forced path**, `score(source, target)`, is used in training and validation. It returns one
#   row of logits for each step. Row $t$ is the prediction of `target[t]`.
# - The **serving path**, `generate(source, prefix)`, is used at inference, when the model *serves*
#   its users. It continues a prefix greedily. The prefix is normally empty.
#
# Bugs in these paths are easier to find and fix than exposure bias, so we look for bugs first.
#
# ## Question 1: is the reported score correct?
#
# Suppose that a model's owner reports a high accuracy for its generated outputs. Measure the
# self-fed accuracy yourself, and compare it with the reported accuracy. If the reported accuracy
# equals the *forced* accuracy instead, the owner has measured the forced path by mistake. If it is
# even higher than the forced accuracy, the owner has counted something extra, such as padding.
#
# ### Exercise: take the padding out
#
# *By hand · 4 minutes · 1 point.* A batch has 80 positions, of which 30 hold real tokens. The
# others hold padding. A program scores all 80 positions, counts all the padding as right, and
# reports 85%. Set `real_accuracy` to the accuracy on the real tokens, as a number between 0 and 1.

# %% answer="real_accuracy"
### BEGIN SOLUTION
# 85% of 80 is 68 right positions. 50 of them are padding, so 18 of the 30 real tokens are right.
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
            "Turn the percentage into a count. How many of the 80 positions were counted as right?",
        ),
        (
            "What about the padding?",
            "All the padding was counted as right. Subtract the number of padded positions from the number of right positions. Subtract it from the total number of positions too.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda reported, cells, real: reported,
            "Your answer is the reported accuracy, which still includes the padding.",
        ),
        Mistake(
            lambda reported, cells, real: reported - (cells - real) / cells,
            "Your answer removes the padding from the right positions, but not from the total. Divide by the number of real tokens.",
        ),
        Mistake(lambda *given: 100 * share_of_real(*given), mistakes.PERCENT_FOR_SHARE),
        Mistake(
            lambda reported, cells, real: reported * cells / real,
            "Your answer removes the padding from the total, but not from the right positions. An accuracy cannot be above 1.",
        ),
        Mistake(
            lambda reported, cells, real: real / cells,
            "Your answer is the fraction of positions that hold real tokens. Count the right positions, subtract the padding, and divide by the number of real tokens.",
        ),
        Mistake(
            lambda reported, cells, real: reported * real / cells,
            "Your answer assumes that padding and real tokens are right equally often. But all the padding is counted as right. First subtract the number of padded positions from the number of right positions.",
        ),
        Mistake(
            lambda reported, cells, real: reported * cells - (cells - real),
            mistakes.COUNT_FOR_SHARE,
        ),
        Mistake(
            lambda reported, cells, real: (reported * cells - real) / (cells - real),
            "Your answer swaps the real tokens and the padding. The padding is the part that is always counted as right.",
        ),
    ],
    also_right=1 - 0.15 * 80 / 30,
)

# %% [markdown]
# ## Question 2: does each path work correctly?
#
# The code around a model is called its **harness**. It includes the shift, the causal mask and the
# generation loop.

# %% forecast="bug-and-loss"
MultipleChoice(
    "Someone fixes a bug in their harness, and trains again. The validation loss is now much higher than before. What is the likeliest explanation?",
    right=1,
    choices=[
        (
            "The bug let the model see its targets",
            "A missing shift or mask makes the loss too low, in both training and validation. If the harness had such a bug, the new, higher loss is the correct loss. Compare the generated outputs before you undo the fix.",
        ),
        (
            "The fix has introduced a new bug",
            "A fix can cause a new bug. But think about a missing shift or mask. Does such a bug raise the loss, or lower it?",
        ),
        (
            "The bug added useful noise to training",
            "Noise in training can help a little. It rarely makes a large difference to a held-out loss.",
        ),
    ],
)

# %% [markdown]
# You can test a harness without reading its code. First, call each path twice. If the results
# differ, the code uses random numbers where it should not.
#
# Next, change one token of the target, and see which rows of logits change. Row $t$ must not depend
# on `target[t]` or on any later token. If a row does depend on such a token, we say that the path
# **peeks** at the answer.
#
# Here are three more signs of a bug in the forced path.
#
# - If every row predicts one token too far ahead, look for code that does the shift twice.
# - If the loss stays the same when you give the model the wrong source, the source never reaches
#   the decoder.
# - If the model never predicts the end token, that token was left out of the training loss.
#
# ### Exercise: catch it peeking
#
# *Code · 15 minutes · 2 points.* Write `peeks`. Here there is no source. `score(target)` takes a
# numpy array of token ids, and returns an array with one row for each token. Make a copy of
# `target`, and add 1 to the token id at index `t`. Then call `score` on both arrays. Return `True`
# if the results show that the path peeks at that token.


# %% answer="peeks"
def peeks(score, target, t):
    ### BEGIN SOLUTION
    other = target.copy()
    other[t] += 1
    # Rows 0 to t must not read token t. The later rows may read it.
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
            "Make `other = target.copy()`, add 1 to `other[t]`, and call `score` on both `target` and `other`.",
        ),
        (
            "My function returns True for a correct path",
            "Row t + 1 is fed token t, so that row is allowed to change. Compare only rows 0 to t, with `[: t + 1]`. `np.allclose(a, b)` says whether two arrays are equal, apart from rounding.",
        ),
    ],
    mistakes=[
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(t)),
            "Your answer leaves out row t itself. Row t predicts token t, so it must not see that token.",
        ),
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(None)),
            "Your answer compares the later rows too. Those rows are allowed to read token t, so your function returns True for a correct path.",
        ),
        Mistake(
            lambda s, target, t: changed(s, target, t, slice(t, t + 1)),
            "Your answer looks only at row t. The rows before row t must not depend on token t either.",
        ),
        Mistake(
            lambda s, y, t: bool((s(y) != s(y + (np.arange(len(y)) == t)))[: t + 1].all()),
            "Your answer returns True only if every entry changes. One changed entry is enough, so use `any` instead of `all`.",
        ),
        Mistake(
            lambda score, target, t: False,
            "Your answer always returns False. Do both calls get the same target? `other = target` does not make a new array, so changing `other` also changes `target`. Use `.copy()`.",
        ),
        Mistake(
            lambda score, target, t: changed(score, target, t, slice(t + 1, None)),
            "Your answer compares the rows after row t, which are allowed to read token t. Look at the rows up to and including row t.",
        ),
    ],
    also_right=peeks_another_way,
)

# %% [markdown]
# ## Question 3: do the paths agree?
#
# Give both paths the same source and the same prefix. They should choose the same next token. If
# they do not, we call it a **mismatch**. Both paths have read the same prefix, so the cause must be
# a bug in the code. The step at which the paths first differ tells you where to look for the bug.
#
# | where the paths first differ | what to check |
# |---|---|
# | at the first token | the start token, other special tokens, and how the source is prepared |
# | from the second token on | what the loop carries from step to step, such as the hidden state |
# | always at the same length, or at the end token | the limits on length |
# | where an output should repeat some of its earlier tokens | code that forbids repeats |
#
# ## Question 4: does the model get worse on its own tokens?
#
# Feed the model $k$ true tokens, let it continue by itself, and score the steps that follow. We
# call this test the **forced-prefix probe**. Late steps may simply be harder, so we compare with
# the forced accuracy at the same steps. That forced run is the **control**.
#
# An accuracy below the control's accuracy does not prove compounding. For example, one missing
# token moves all the later tokens to the wrong positions. So align the output with the target, and
# check whether the model **recovers** after an error.
#
# Even a perfect model can have a gap, as you saw in lesson 12. For example, a good translation can
# use different words from the reference.
#
# The function `diagnose` asks questions 2, 3 and 4. We try it on a model with a correct harness.
# Its task is to add up digits. For the source 3 7 1 9, the running sums are 3, 10, 11 and 20. The
# target is the last digit of each sum: 3 0 1 0.
#
# The model has learned to add the next source digit to its previous output. After one error, its
# later digits are therefore wrong too.

# %% forecast="later-hand-over"
MultipleChoice(
    "This model is harmed by exposure bias. We feed it five true tokens, and let it continue. At the very next step, how does its accuracy compare with the control?",
    right=2,
    choices=[
        (
            "A little lower",
            "The model has not yet read any token of its own, so nothing can lower its accuracy.",
        ),
        (
            "Exactly the same",
            "So far, the probe and the control have had the same inputs. A gap can appear only at later steps. A lower accuracy at this step would be a sign of a mismatch between the two paths.",
        ),
        (
            "As low as with no true tokens at all",
            "A self-fed run gets worse because of its own earlier errors. This prefix has no errors.",
        ),
    ],
)

# %% [markdown]
# The next cell takes about fifteen seconds. It gives `diagnose` a list of held-out **pairs**. Each
# pair is a source and its target. `eos` is the id of the end token, and `decode` turns ids into
# text. Read the report in this order.
#
# 1. The first line is the conclusion, which we call the **verdict**.
# 2. *Found* says what is wrong, and what to do. You can ignore the short label in brackets, which
#    is for programs.
# 3. *Measured* gives the numbers. A gap of 22 ± 4 points is probably between 18 and 26.
# 4. Some wrong outputs follow. Look at the digits after the first wrong digit.
#
# The report ends with a plot. Its solid line is the control. Each dashed line is the probe with a
# different $k$.

# %%
# demo: trains a model
known = models.ExposureBias(seed=0)
diagnose(known.score, known.generate, known.pairs, eos=models.END, decode=known.decode)

# %% [markdown]
# There are six possible verdicts.
#
# | verdict | meaning |
# |---|---|
# | `harness` | One path is broken. For example, it peeks or ignores its source. |
# | `mismatch` | The two paths choose different tokens after the same prefix. |
# | `exposure-bias` | The paths agree, but the model does not recover from its own errors. |
# | `weak-model` | The model makes many errors even when it is forced. Its own prefix adds only a few more. |
# | `healthy` | The outputs are good. |
# | `inconclusive` | The evidence is unclear. For example, the outputs may be right but use different words. |
#
# If you have a function `is_right(source, output, target)` that checks a whole output, pass it as
# `is_right=`. Then fewer cases are inconclusive. To answer question 1 too, pass the owner's
# accuracy, as in `reported=0.97`.
#
# ### Exercise: score the probe
#
# *Code · 24 minutes · 2 points.* Write `accuracy_after`. `targets` is a list of token lists. The
# model was fed the first `k` tokens of each target. `outputs` holds only the tokens that it wrote
# after those `k` tokens. Return the fraction of all the remaining target tokens that it got right,
# compared by position. Ignore extra tokens in an output, and count missing tokens as wrong.


# %% answer="accuracy_after"
def accuracy_after(outputs, targets, k):
    ### BEGIN SOLUTION
    right = total = 0
    for output, target in zip(outputs, targets, strict=True):
        rest = target[k:]  # what the output should be
        right += sum(said == true for said, true in zip(output, rest, strict=False))
        total += len(rest)  # the total includes missing tokens, so they count as wrong
    return right / total
    ### END SOLUTION


# %% spec="accuracy_after" points=2
PROBE_MISALIGNED = Advice(
    "Your answer compares the output with the start of the target. The output begins after the k true tokens.",
    see="Question 4: does the model get worse on its own tokens?",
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
            "Which tokens do I compare?",
            "An output begins where the true prefix ended, so compare `output[0]` with `target[k]`.",
        ),
        (
            "The lengths differ",
            "`zip(output, target[k:])` stops at the end of the shorter list, which is fine for counting the right tokens. For the total, use the length of `target[k:]`.",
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
            "Your answer counts the k true tokens as right, but the model did not write them. Score only the tokens after them.",
        ),
        Mistake(
            short_forgiven,
            "When an output is too short, your code leaves out the missing tokens. Count the missing tokens as wrong.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: rest + k),
            "Your answer divides by the full length of the targets. The first k tokens were given to the model, so leave them out of the total.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: said),
            "Your answer divides by the length of the outputs. Divide by the number of target tokens that remain.",
        ),
        Mistake(
            divided_by(lambda said, rest, k: max(said, rest)),
            "Your answer counts an output's extra tokens as wrong. Ignore the extra tokens instead.",
        ),
        Mistake(
            lambda outputs, targets, k: accuracy_after([o[k:] for o in outputs], targets, k),
            "Your answer removes k tokens from the outputs too. The outputs do not include the k true tokens, so do not remove anything from the start of an output.",
        ),
    ],
    also_right=accuracy_after_another_way,
    convert=list,
)

# %% [markdown]
# ## The patients
#
# A **patient** is a trained model for you to diagnose. The next cell picks three patients at random
# from sixteen kinds, and trains them in about twenty seconds. Some write digits backwards, and
# others write sums. Twelve kinds have a bug, and the other four kinds have correct code.
#
# Each patient has its own tab. Read the reported scores, and press **Show some outputs**. Guess the
# cause, and then press **Run diagnose**. **What should the model's owner fix first?** Choose a
# cause, and press **Commit** to see the answer.

# %%
# demo: trains three models; run it again for new patients
patients = models.deal(3)
clinic(patients)

# %% [markdown]
# You can also run your own tests in a new cell. For example, take a source and a target from
# `patients[0].pairs`, and call `patients[0].score(source, target)`.
#
# ### Written answer: a second opinion
#
# *In words · 8 minutes · 2 points.* A colleague's model writes summaries. Its validation perplexity
# is 1.02, but its outputs are nonsense from the first word. Your colleague plans to train it again
# with scheduled sampling. Give your advice in three or four sentences.
#
# *Rubric.* You get one point for a likely cause that explains both observations. You get one point
# for a test of that cause, with the result that you expect.

# %% [markdown] written="second-opinion" points=2
# A perplexity of 1.02 is too good, because many summaries are right and no model could be so sure
# of every word. Also, exposure bias cannot cause a wrong first word, because the model has not yet
# read any token of its own. The forced path probably sees the token that it predicts, because the
# shift or the causal mask is missing. Change one token of a target, and if the logits of that row
# or an earlier row change, fix the harness before you train again.

# %% [markdown]
# ## Bring your own model
#
# You can diagnose any model if you write its two paths. Our example is DistilGPT-2 from Hugging
# Face, a website that shares trained models.
#
# This part is optional. It needs a download of about 350 MB and nearly 1 GB of memory, which is too
# much for the online service Binder. First run `%pip install transformers` in a new cell.

# %%
# demo: prints a message and skips this part if the model cannot be loaded
tokenizer, gpt = models.load_pretrained()


def continue_greedily(ids, tokens, eos=None):
    ids = torch.tensor([ids])
    output = gpt.generate(ids, max_new_tokens=tokens, do_sample=False, eos_token_id=eos)
    return output[0, ids.shape[1] :].tolist()


# %% [markdown]
# The model's **tokenizer** turns text into token ids, and ids back into text. In the next cell, the
# model continues four prompts: one sentence and three lists of numbers. Two of the lists end with a
# wrong item. **Does the model loop? Does it recover from each error?**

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
# After 77, the model keeps counting from the wrong number. After "cat", it loops. It does not
# return to the true list in either case.
#
# The probe needs a task with one right output. So we let the model count, and stop it when it
# writes the number 20. The token for "20" takes the place of the end token. In `score`, the slice
# `[:-1]` is the shift. `logits_to_keep` asks for one row of logits for each token of the target.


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
# Now try two bugs, one at a time. **What does `diagnose` find for each bug?**
#
# 1. Remove `[:-1]` from `score`, and run the cell again. Then put `[:-1]` back.
# 2. Run `gpt.train()` in a new cell, and then run `diagnose` again. This call trains nothing. It
#    only switches on *dropout*, which is random noise used in training. Afterwards, run
#    `gpt.eval()` to switch dropout off.
#
# <details><summary>Compare with what you found</summary>
#
# Both verdicts are `harness`. Without the shift, each step can see the token that it should
# predict. With dropout, the same input gives different results.
#
# </details>
#
# `diagnose_hugging_face` writes both paths for you. It takes a Hugging Face model, its tokenizer,
# and pairs of texts. `settings` holds your options for generation. The report names any option that
# does harm.
#
# The option below makes a token less likely if it has already occurred. **What will it do to a list
# with commas?**

# %%
# demo
if gpt:
    texts = [(", ".join(map(str, range(n, 18))) + ",", " 18, 19, 20") for n in range(6, 12)]
    settings = {"repetition_penalty": 2.0}
    print(diagnose_hugging_face(gpt, tokenizer, texts, eos=twenty, settings=settings))

# %% [markdown]
# The list needs its commas, so the option does harm here.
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
                "The prefix is true, so the serving path has not yet read any token of its own.",
            ),
            (
                "Yes, if it happens late in the output",
                "The position does not matter, because both paths have read the same prefix.",
            ),
            (
                "No: the two paths have a mismatch",
                "Look for a difference in the start token, in other special tokens, or in how the source is prepared.",
            ),
        ],
    ),
    MultipleChoice(
        "Self-fed accuracy falls from 95% at step 1 to 60% at step 10. What do you need before you can say that exposure bias causes this fall?",
        right=1,
        choices=[
            (
                "The forced accuracy at the same steps",
                "If the forced accuracy also falls, the late steps are hard even after a true prefix.",
            ),
            (
                "The perplexity over all the steps",
                "Perplexity is an average over all the steps. It cannot show whether the forced run also makes more errors at the end.",
            ),
            (
                "Nothing more, because the fall is enough proof",
                "The accuracy also falls if the model is simply weak at late steps.",
            ),
        ],
    ),
    MultipleChoice(
        "A model writes stories. It matches only 30% of the reference's tokens when forced, and 5% when self-fed. What can you conclude?",
        right=2,
        choices=[
            (
                "It needs more training",
                "It may need more training. But even a perfect writer could not guess another author's next word.",
            ),
            (
                "Not much, because there are many possible good stories",
                "You can still test the two paths for bugs. To measure quality, judge the stories themselves.",
            ),
            (
                "It needs scheduled sampling",
                "This task has many right outputs. In lesson 12, scheduled sampling did harm on such tasks.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Drills
#
# These practice questions cover unit 3, with new numbers each time. They are not graded.

# %%
course.Drills(unit=3)

# %% [markdown]
# ## Three lines to remember
#
# - First check for a wrong score, a broken path, and a mismatch between the paths.
# - Harm from exposure bias has two signs. Self-fed accuracy falls below forced accuracy at the same
#   steps, and the outputs do not recover after an error, even when they are aligned.
# - Measure the gap before you change the objective.
#
# Unit 4 shows how to reduce the harm of exposure bias. In a week, review what you have learned with
# the [drills of lesson 07](../1-by-hand/07-self-test.ipynb).
#
# ## Further reading
#
# - He et al. (2019, arXiv 1905.10617) measure exposure bias by comparing how a language model
#   continues true prefixes and its own prefixes.
#
# The [glossary](glossary.md) explains the course's terms.
