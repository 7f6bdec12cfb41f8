# %% [markdown]
# # 05 · Translation
#
# **If the model can always look at the source, how can its own output lead it astray?**
#
# You will score a translation, learn to compare outputs of different lengths, and trace the exact
# step at which a forced run and a self-fed run part. About 35 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.explore import explore, slider
from course_utils.plots.diagrams import reversal_trace
from course_utils.plots.losses import loss_curve

course.keep_your_work()

# %% [markdown]
# ## Example 7: a translation
#
# *Case G of the matrix.* A translator has two parts. An **encoder** reads the **source**, here the
# French *Je suis heureux*, and sums it up in a list of numbers called the **context**. The decoder
# starts from that context and writes the **target**, a word at a step.
#
# | step | 1 | 2 | 3 |
# |---|---|---|---|
# | fed | start | I | am |
# | true word | I | am | happy |
# | $p$ | 0.9 | 0.85 | 0.95 |

# %%
course.forecast("translation-total")

# %% [markdown]
# **Step 1. Score the forced run as before.** The context is one more thing that each $p$ depends on,
# and the chain rule holds just the same.

# %%
p = np.array([0.9, 0.85, 0.95])
losses = -np.log(p)
for step, loss in enumerate(losses, 1):
    print(f"loss at step {step}: {loss:.3f}")
print(f"total: {losses.sum():.3f}")
loss_curve(p)

# %% [markdown]
# **Step 2. Divide by the length,** because every extra token adds to a total, however good the model.
# Only losses per token can be compared between outputs.

# %%
per_token = losses.mean()
hello = -np.log([0.7, 0.8, 0.9, 0.85, 0.95])
print(f"per token: {per_token:.3f}")
print(f"HELLO, for each token: {hello.mean():.3f}")

# %% [markdown]
# **Step 3. Take the teacher away,** to see what that score leaves out. There are two usual ways for a
# model to choose its own token. **Greedy** decoding takes the likeliest, which here is *I*.
# **Sampling** draws one by its probability, so one time in ten the first word is something else.
#
# Say that it draws *You*. Step 2 now has a context that says "first person" and a prefix that says
# "second person". Training never showed the two together, so anything may come out, such as *You is*.
# None of that appears in the forced loss.
#
# **Verify.** Undoing the log of the mean loss should give the *geometric mean* of the probabilities:
# for three of them, the cube root of their product.

# %%
print(f"exp(-per token): {np.exp(-per_token):.3f}")
print(f"cube root of the product: {np.cbrt(p.prod()):.3f}")

assert np.isclose(np.exp(-per_token), np.cbrt(p.prod()))

# %% [markdown]
# This is the typical $p$. That it looks like the total of example 1 is a coincidence.
#
# Papers report one over the typical $p$, and call it the **perplexity**:
#
# $$\text{perplexity} = \exp(\text{forced loss per token}).$$
#
# A perplexity of 4 means that the model is as unsure as if it chose among 4 equally likely tokens at
# every step. The best possible is 1.
#
# ### Exercise: one sentence
#
# *By hand · 4 minutes · 1 point.* A forced translation has $p$ = 0.5, 0.8, 0.25, 0.4. Set
# `sentence_perplexity` to its perplexity.

# %% answer="sentence_perplexity"
### BEGIN SOLUTION
# The four losses, their mean, then exp.
sentence_perplexity = np.exp((0.693 + 0.223 + 1.386 + 0.916) / 4)
### END SOLUTION

# %% check="sentence_perplexity" points=1
course.check("sentence_perplexity")
### BEGIN HIDDEN TESTS
course.mark("sentence_perplexity", equals=2.236068)
### END HIDDEN TESTS

# %% [markdown]
# ### Exercise: many sentences
#
# *Code · 6 minutes · 2 points.* Write `corpus_perplexity`. It takes a list of numpy arrays, one for
# each sentence, holding the $p$ of its steps. The lengths differ. It returns one perplexity for them
# all, in which every token counts equally. `np.concatenate` joins arrays end to end.


# %% answer="corpus_perplexity"
def corpus_perplexity(sentences):
    ### BEGIN SOLUTION
    # Pool the tokens first, so that a long sentence weighs more than a short one.
    p = np.concatenate(sentences)
    return np.exp(-np.log(p).mean())
    ### END SOLUTION


# %% check="corpus_perplexity" points=2
course.check("corpus_perplexity")
### BEGIN HIDDEN TESTS
course.mark("corpus_perplexity", sentences=[[0.15, 0.4], [0.88, 0.72, 0.93, 0.61, 0.8]])
course.mark("corpus_perplexity", sentences=[[0.97], [0.33, 0.52, 0.29], [0.7, 0.64]])
### END HIDDEN TESTS

# %% [markdown]
# ## The reversal trace
#
# Here is a translation with no grammar to argue about: write the source backwards. You will train a
# real model on it in unit 2.
#
# | | | | | | | | |
# |---|---|---|---|---|---|---|---|
# | **source** | 5 | 3 | 8 | 4 | 6 | 7 | |
# | **target** | 7 | 6 | 4 | 8 | 3 | 5 | end |
#
# We run one model twice, forced and self-fed. It gets step 1 right, and at step 2 it wrongly says 9.

# %%
course.forecast("trace-step-three")

# %% [markdown]
# Walk through the steps. A question mark is an output that we cannot know without a real model.
# **If both runs go wrong at step 3, which of the two errors can you blame on step 3 alone?**

# %%
explore(reversal_trace, step=slider("up to step", 4, low=1, high=7, step=1))

# %% [markdown]
# <details><summary>Compare with what you found</summary>
#
# The forced one. It was fed 6, as it should be, so an error there is that step's own fault. This is
# why teacher forcing trains so well: each step gets a fair question.
#
# The self-fed run was fed 9, which is not in the source. The model knows the digit 9 from other
# sequences, but it has never seen a prefix that contradicts its source. And the decoder remembers,
# so steps 3 to 7 all run on a history that training never showed, even if they come out right.
#
# </details>
#
# ### Exercise: how many steps are off the track?
#
# *Code · 6 minutes · 2 points.* Write `steps_off_track`. It takes a self-fed `output` and its
# `target`, as two lists of the same length. It returns how many steps ran on a prefix that differs,
# anywhere, from the true prefix. A step's prefix is all the tokens that came out before it.


# %% answer="steps_off_track"
def steps_off_track(output, target):
    ### BEGIN SOLUTION
    # The step that errs first still had a true prefix. Every step after it has not.
    for step in range(1, len(target) + 1):
        if output[step - 1] != target[step - 1]:
            return len(target) - step
    return 0
    ### END SOLUTION


# %% check="steps_off_track" points=2
course.check("steps_off_track")
### BEGIN HIDDEN TESTS
course.mark("steps_off_track", output=[3, 3, 0, 6, 1, 2, 7, 7], target=[3, 3, 5, 6, 1, 4, 7, 7])
course.mark("steps_off_track", output=[8, 2, 6, 6], target=[8, 2, 6, 6])
course.mark("steps_off_track", output=[1, 5, 5, 0], target=[1, 5, 5, 3])
### END HIDDEN TESTS

# %% [markdown]
# ## Self-test

# %%
course.self_test("05-translation")

# %% [markdown]
# ## Three lines to remember
#
# - The encoder's context is the same in both runs. Only the tokens fed to the decoder differ.
# - Compare losses per token. Perplexity is the exponential of the forced one.
# - After one wrong token, every later step has a prefix that training never showed.
#
# Next: [06 · Schedules](06-schedules.ipynb), where the teacher lets go little by little.
