# %% [markdown]
# # 14 · The clinic
#
# **It validates well and generates badly. Is that exposure bias, or is it a bug?**
#
# You will learn four questions that tell the causes apart, use them on models with a hidden fault,
# and then on a model of your own. About 50 minutes.

# %%
import numpy as np
import torch

import course_utils as course
from course_utils import diagnose
from course_utils.labs.clinic import clinic
from course_utils.models.patients import ExposureBias, deal
from course_utils.models.pretrained import load_pretrained

course.keep_your_work()

# %% [markdown]
# ## Two paths
#
# Every sequence model is run by two pieces of code, often written months apart.
#
# - The **forced path**, `score(source, target)`, is used in training and validation. It returns a
#   row of logits for each token, and row $t$ predicts `target[t]`.
# - The **serving path**, `generate(source, prefix)`, is used afterwards. It returns the greedy
#   continuation of a prefix, which in use is empty.
#
# Exposure bias is only one of the ways in which the first can look good while the second is bad. The
# others are cheaper to find and to mend, so we ask about them first.
#
# ## Question 1: is the score honest?
#
# Measure the self-fed accuracy yourself, and set it beside the reported one. If the reported score
# equals the *forced* accuracy, the evaluation still has the teacher in it. If it is higher than
# both, it counts something that is not a token.
#
# ### Exercise: take the padding out
#
# *By hand · 3 minutes · 1 point.* A batch of outputs is padded to 80 cells, of which 30 are real
# tokens. The evaluation scores all 80, finds every padding cell right, and reports 85%. Set
# `real_accuracy` to the accuracy on the real tokens, as a number between 0 and 1.

# %% answer="real_accuracy"
### BEGIN SOLUTION
# 85% of 80 is 68 hits. The 50 padding cells are among them, which leaves 18 of 30.
real_accuracy = (68 - 50) / 30
### END SOLUTION

# %% check="real_accuracy" points=1
course.check("real_accuracy")
### BEGIN HIDDEN TESTS
course.mark("real_accuracy", equals=0.6)
### END HIDDEN TESTS

# %% [markdown]
# ## Question 2: is each path sound?
#
# The code around a model is called its **harness**: the shift, the mask, the loop.

# %%
course.forecast("bug-and-loss")

# %% [markdown]
# You can test a harness without reading it. Call each path twice: the results must be the same, or
# something random is still switched on. Then change one token of the target, and see which rows of
# the forced path move. A row that depends on the token that it predicts, or on a later one, is
# peeking.
#
# ### Exercise: catch it peeking
#
# *Code · 7 minutes · 2 points.* Write `peeks`. Here `score(target)` takes a numpy array of token ids
# and returns an array with one row for each; there is no source. Add 1 to the token at index `t`,
# and return `True` if that changes a row which has no business seeing it.


# %% answer="peeks"
def peeks(score, target, t):
    ### BEGIN SOLUTION
    other = target.copy()
    other[t] += 1
    # Rows 0 to t come before token t is fed. The later ones may read it.
    return not np.allclose(score(target)[: t + 1], score(other)[: t + 1])
    ### END SOLUTION


# %% check="peeks" points=2
course.check("peeks")
### BEGIN HIDDEN TESTS
course.mark("peeks", score=lambda y: np.outer(np.r_[1, y[:-1]], [2, 3]), target=[8, 3, 9, 4], t=1)
course.mark("peeks", score=lambda y: np.outer(y, [2, 3]), target=[8, 3, 9, 4], t=1)
course.mark("peeks", score=lambda y: np.outer(np.r_[y[1:], 0], [2, 3]), target=[8, 3, 9, 4], t=2)
### END HIDDEN TESTS

# %% [markdown]
# ## Question 3: do the paths agree?
#
# Give both paths the same source and the same prefix. They should be one function, so they must
# choose the same next token. If they do not, there is a **mismatch**: the start token, the special
# tokens or the preparation of the text differ between training and serving. No teacher and no
# self-feeding is involved yet, so this cannot be exposure bias.
#
# ## Question 4: does it fall off after the hand-over?
#
# The **forced-prefix probe** feeds the model $k$ true tokens, hands over, and scores the steps that
# follow. Its **control** is the forced accuracy at the same steps. Without that, a model that is
# merely weak at late steps would look guilty too.
#
# `diagnose` asks questions 2, 3 and 4 in turn. We try it on a model whose trouble we know: a
# digit reverser with no attention and a sound harness.

# %%
course.forecast("later-hand-over")

# %% [markdown]
# Training takes about ten seconds. In the plot, follow each dashed line from where it begins.

# %%
# demo: trains a model
known = ExposureBias(seed=0)
diagnose(known.score, known.generate, known.pairs, eos=2)

# %% [markdown]
# `eos` is the id of the end token, and ± gives the margin of error. These are the possible verdicts.
#
# | verdict | evidence |
# |---|---|
# | `harness` | one path is broken in itself: it peeks, or does not repeat |
# | `mismatch` | each path looks sound, but they disagree on the same prefix |
# | `exposure-bias` | they agree; it is good on true prefixes, and much worse on its own |
# | `weak-model` | most of its errors are there with a true prefix too |
# | `healthy` | both accuracies are high |
# | `inconclusive` | too few pairs, or the evidence does not decide |
#
# It sees only the two paths and never the owner's evaluation, so question 1 is left to you.
#
# ### Exercise: score the probe
#
# *Code · 7 minutes · 2 points.* Write `accuracy_after`. `targets` is a list of token lists. `outputs`
# holds what the model generated after being fed the first `k` tokens of each, without those `k`.
# Return the share of all the remaining target tokens that it got right. An output may be too long
# or too short: extra tokens are ignored, and missing ones are wrong.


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


# %% check="accuracy_after" points=2
course.check("accuracy_after")
### BEGIN HIDDEN TESTS
course.mark(
    "accuracy_after", outputs=[[8], [5, 6, 2]], targets=[[3, 4, 8, 7, 2], [9, 9, 5, 2]], k=2
)
course.mark("accuracy_after", outputs=[[4, 4, 3, 2]], targets=[[4, 6, 3, 5, 2]], k=0)
### END HIDDEN TESTS

# %% [markdown]
# ## The patients
#
# You are dealt three digit reversers at random, from nine kinds. Each is trained now, which takes up
# to half a minute in all. For each one, read the owner's report, look at some outputs, and guess
# before you run `diagnose`. **What is the first thing that its owner should mend?** Go through the
# four questions in order. One kind of patient has nothing wrong with it.

# %%
# demo: trains three models; run it again for new patients
patients = deal(3)
clinic(patients)

# %% [markdown]
# You can also probe by hand, in a new cell: each of `patients` has `score`, `generate` and `pairs`.
#
# ### Written answer: a second opinion
#
# *In words · 5 minutes · 2 points.* A colleague's summariser has a validation perplexity of 1.02,
# and writes nonsense from its first word. They plan to retrain it with scheduled sampling. In three
# or four sentences, give your advice.
#
# *Rubric:* one point for a likely cause that fits both observations; one for a test that would
# confirm it, and what you would expect to see.

# %% [markdown] written="second-opinion" points=2
# Do not retrain yet. Many summaries are right, so no honest model could be so sure of each word, and
# exposure bias cannot spoil a first word, which has no prefix. The forced path probably sees the
# token that it predicts, through a missing shift or causal mask. Change one token of a target: if
# the logits of that row or an earlier one move, mend the harness and train again.

# %% [markdown]
# ## Bring your own model
#
# Any model will do, once you have written its two paths. Our example is distilgpt2, a small
# pretrained language model from Hugging Face. This part is optional. It needs a download of about
# 350 MB and nearly 1 GB of memory, so it is not on Binder. To run it on your own computer, first run
# `%pip install transformers` in a new cell.

# %%
# demo: skipped with a sentence if the model cannot be had
tokenizer, gpt = load_pretrained()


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
# Now break it. Take the `[:-1]` out of `score`, or call `gpt.train()` to switch on *dropout*, the noise used
# in training, and run the cell again. **Which check catches each?** Then put in a model of your own.
#
# ## Self-test

# %%
course.self_test("14-clinic")

# %% [markdown]
# ## Three lines to remember
#
# - Rule out the cheap causes first: a dishonest score, a broken path, two paths that disagree.
# - Exposure bias is a fall below the forced control after the hand-over, where one output is right.
# - Measure the gap before you change the objective.
#
# That is the end of the course. To keep it fresh, go back to the
# [drills of lesson 07](../1-by-hand/07-self-test.ipynb) in a week.
