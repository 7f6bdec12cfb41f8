# %% [markdown]
# # 10 · Real words
#
# **Should validation be teacher-forced?**
#
# **Validation** is scoring a model on held-out data while it trains. You will train a model to pronounce English words, try it on words of your own, and score it in
# two ways: by perplexity, and by what it really says. Then you will see when the two agree. About
# 60 minutes.

# %%
import numpy as np

import course_utils as course
from course_utils.labs.words import word_lab
from course_utils.models.decoding import generate
from course_utils.models.lstm import EncoderDecoder
from course_utils.models.metrics import evaluate, run_pass
from course_utils.models.tasks.pronunciation import Pronunciation
from course_utils.models.tokens import PAD
from course_utils.models.trainer import Trainer
from course_utils.plots.words import by_length, by_position, output_lengths, validation_curves

course.keep_your_work()

# %% [markdown]
# ## From letters to sounds
#
# The CMU Pronouncing Dictionary writes American English in **phonemes**, one symbol for each sound.
# We keep each word's first pronunciation, and drop the stress marks. The held-out words are never
# trained on. Many entries are names, so expect some odd ones.

# %%
# demo: load the dictionary
task = Pronunciation(examples=40_000)
print(f"{len(task.train):,} words to train on, and {len(task.held_out):,} held out")
for word in ("though", "through", "tough", "teacher"):
    print(f"{word:>8}:", *task.target_vocabulary.decode(task.pair(word)[1]))

# %% [markdown]
# Letters and sounds do not pair off one to one, so the decoder has to keep its place in the word.
# We give it **attention**: at each step it weighs the letters, and reads most from those with the
# most weight. One context no longer has to hold the whole word.
#
# We train with teacher forcing, and score 1,000 of the held-out words after each 100 steps. This
# takes about 20 seconds.


# %%
# demo: train
def train_and_score(task, seed=0):
    model = EncoderDecoder(task, width=96, attention=True, seed=seed)
    trainer, scores = Trainer(task, model, epsilon=1.0, seed=seed), {}
    while trainer.steps_taken < 1000:
        trainer.train(100)
        scores[trainer.steps_taken] = evaluate(model, task, task.held_out.take(slice(1000)))
        print(".", end="")
    print(f" perplexity {scores[1000].perplexity:.2f}")
    return model, scores


model, scores = train_and_score(task)

# %% [markdown]
# Type any word and press Enter: try your name, or one that you make up. In the picture, each column
# shows where one self-fed step looked. **When the model goes wrong, has it picked a wrong sound for
# the right letter, or has it lost its place?**

# %%
# demo: pronounce any word
word_lab(model, task)

# %% [markdown]
# ## Perplexity, and what the model says
#
# A perplexity of 1 is perfect, and a blind guess among the phonemes would score about 40. Look at
# the perplexity that training printed.

# %%
course.forecast("words-wholly-right")

# %%
# demo: forced beside free-running
final = evaluate(model, task)
true_length = np.mean([len(target) - 1 for _, target in task.held_out.pairs()])
print("Teacher-forced")
print(f"  perplexity                {final.perplexity:.2f}")
print(f"  token accuracy            {final.forced_accuracy:.1%}")
print("Free-running")
print(f"  token accuracy            {final.self_fed_accuracy:.1%}")
print(f"  sequence success          {final.success:.1%}")
print(f"  edit distance, a word     {final.edit_distance:.2f}")
print(f"  phonemes, a word          {final.mean_length:.2f} (true: {true_length:.2f})")
print(f"  has a repeated 3-gram     {final.repeats:.1%}")

# %% [markdown]
# No self-fed token enters the first two numbers. The rest describe what a user would get. Two of
# them are new, and you will write both.
#
# ## Edit distance
#
# Token accuracy compares step with step, so it is harsh on a dropped sound: all that follows is out
# of line, and counts as wrong.
#
# | step | 1 | 2 | 3 | 4 | 5 |
# |---|---|---|---|---|---|
# | true | S | T | R | IY | T |
# | said | S | R ✗ | IY ✗ | T ✗ | ✗ |
#
# Four steps are wrong, yet putting in one T mends them all. The **edit distance** is the least number
# of insertions, deletions and substitutions that turn the output into the target. Here it is 1.
#
# ### Exercise: count the edits
#
# *By hand · 3 minutes · 1 point.* The word is "plastics", P L AE S T IH K S. The model says
# P AE S T AH K S IH Z. Set `plastics_edits` to the edit distance.

# %% answer="plastics_edits"
### BEGIN SOLUTION
# Insert L, turn AH into IH, and delete the last two sounds.
plastics_edits = 1 + 1 + 2
### END SOLUTION

# %% check="plastics_edits" points=1
course.check("plastics_edits")
### BEGIN HIDDEN TESTS
course.mark("plastics_edits", equals=4)
### END HIDDEN TESTS

# %% [markdown]
# To compute it, let $d(i, j)$ be the distance from the first $i$ tokens of the output to the first $j$
# of the target. If either is empty, it is the length of the other. Otherwise the last move was a
# deletion, an insertion, or a pairing of the two last tokens:
#
# $$d(i, j) = \min\big(\,d(i-1, j) + 1,\;\; d(i, j-1) + 1,\;\; d(i-1, j-1) + c\,\big)$$
#
# Here $c$ is 0 if those two tokens are the same, and 1 if they differ.
#
# ### Exercise: edit distance
#
# *Code · 12 minutes · 3 points.* Write `edit_distance` for two lists of tokens. Either may be empty.


# %% answer="edit_distance"
def edit_distance(output, target):
    ### BEGIN SOLUTION
    # Fill in a table of d(i, j). Each entry needs only those above it and to its left.
    d = {}
    for i in range(len(output) + 1):
        for j in range(len(target) + 1):
            if i == 0 or j == 0:
                d[i, j] = i + j
            else:
                c = output[i - 1] != target[j - 1]
                d[i, j] = min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + c)
    return d[len(output), len(target)]
    ### END SOLUTION


# %% check="edit_distance" points=3
course.check("edit_distance")
### BEGIN HIDDEN TESTS
course.mark("edit_distance", output=list("ZZABCDF"), target=list("ABXDEF"))
course.mark("edit_distance", output=list("BCA"), target=list("ABC"))
course.mark("edit_distance", output=list("ABC"), target=[])
### END HIDDEN TESTS

# %% [markdown]
# ## Loops and lengths
#
# A free run can fail in ways that a forced run cannot: it can stop too soon, run on, or go round in
# a loop. An **n-gram** is a stretch of $n$ tokens in a row, and a loop shows as n-grams that come
# again. The 2-grams of B AH N AH N AH are B AH, AH N, N AH, AH N and N AH. The last two are repeats.
#
# ### Exercise: count the repeats
#
# *Code · 6 minutes · 2 points.* Write `repeated_ngrams`. For a list of tokens, return how many of its
# n-grams have already occurred earlier in it. A list shorter than `n` has none.


# %% answer="repeated_ngrams"
def repeated_ngrams(tokens, n):
    ### BEGIN SOLUTION
    # Each different n-gram is new exactly once, so all the others are repeats.
    ngrams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
    return len(ngrams) - len(set(ngrams))
    ### END SOLUTION


# %% check="repeated_ngrams" points=2
course.check("repeated_ngrams")
### BEGIN HIDDEN TESTS
course.mark("repeated_ngrams", tokens=list("XABCABCABCA"), n=3)
course.mark("repeated_ngrams", tokens=list("ABBABB"), n=1)
course.mark("repeated_ngrams", tokens=list("AA"), n=4)
### END HIDDEN TESTS

# %% [markdown]
# Our model seldom loops: words are short, and attention keeps it moving. A right mean length can
# hide outputs that are too long and too short, though, so look at the spread as well.

# %%
# demo: lengths
outputs = generate(model, task.held_out.source, task.max_length)
targets = [target for _, target in task.held_out.pairs()]
output_lengths(outputs, targets)

# %% [markdown]
# ## Errors by position and by length
#
# Now we ask where in a word the errors fall.

# %%
course.forecast("errors-along-a-word")

# %%
# demo: the error rate at each step
forced = run_pass(model, task.held_out, epsilon=1.0)
self_fed = run_pass(model, task.held_out, epsilon=0.0)
by_position(forced, self_fed)

# %% [markdown]
# <details><summary>What to make of it</summary>
#
# The forced line is the control. It shows how hard each step is in itself, for the same words; late
# steps are easy, and are often just the end token. The band between the lines is the cost of being
# self-fed, and it widens along the word.
#
# Not all of that band is a model gone astray. Some of it is the harshness that we saw above: one
# dropped sound puts the rest out of line. That is why we also look at edits.
#
# </details>
#
# Next we group the words by length. Compare how often a word is wrong with how wrong each of its
# sounds is.

# %%
# demo: short words and long
by_length(outputs, targets)

# %% [markdown]
# Long words fail more often, but they do not need many more edits for each phoneme. So most of this
# is **accumulation**: more steps give more chances to slip. If errors were **compounding** badly, with
# each one bringing on more, the right-hand panel would climb steeply as well.
#
# ### Exercise: the error rate at each step
#
# *Code · 7 minutes · 2 points.* Write `error_by_position`. `said` and `target` are numpy arrays of ids,
# of shape (words, steps), and `target` is padded with `PAD`. For each step, return the share that are
# wrong among the words that have a real token there. Every step has at least one such word.


# %% answer="error_by_position"
def error_by_position(said, target):
    ### BEGIN SOLUTION
    # Count down each column: the real tokens that are wrong, over all the real tokens.
    real = target != PAD
    return ((said != target) & real).sum(axis=0) / real.sum(axis=0)
    ### END SOLUTION


# %% check="error_by_position" points=2
course.check("error_by_position")
### BEGIN HIDDEN TESTS
course.mark(
    "error_by_position",
    said=[[8, 3, 5, 9, 7], [5, 2, 7, 7, 0], [4, 6, 2, 0, 3], [9, 9, 9, 9, 9]],
    target=[[8, 3, 6, 9, 2], [5, 2, 0, 0, 0], [6, 4, 2, 0, 0], [9, 8, 7, 2, 0]],
)
### END HIDDEN TESTS

# %% [markdown]
# ## Choosing a checkpoint
#
# We use validation to choose: which model to keep, and when to stop. Perplexity is cheap, so it is
# the usual guide. Does it choose as a free-running measure would?
#
# A **checkpoint** is the model as it stood at some step, and we have both measures for ten of them.
# For a harder test we train again on
# only 2,000 words, few enough to learn by heart. Held-out perplexity will then fall at first, and
# later rise: the usual sign to stop.

# %%
course.forecast("perplexity-turns")

# %%
# demo: the same training on little data
_, scarce_scores = train_and_score(Pronunciation(examples=2_000))
validation_curves({"40,000 words": scores, "2,000 words": scarce_scores})

# %% [markdown]
# <details><summary>So should validation be teacher-forced?</summary>
#
# Partly. With plenty of data the two measures fall together, and perplexity is a fair guide. With
# little, it rightly warns that the model is growing too sure of itself, but the outputs do not get
# worse with it: greedy decoding asks only which token is likeliest, not how likely it is.
#
# And in neither run does perplexity tell you how often a word comes out right. So keep it, since it
# is cheap and catches both too little training and learning by heart. Whenever you log it, also **decode some held-out
# examples in the way that your users will**, and choose by that score.
#
# </details>
#
# ## Self-test

# %%
course.self_test("10-real-words")

# %% [markdown]
# ## Three lines to remember
#
# - Perplexity is teacher-forced. It scores the probabilities, not the outputs.
# - Beside it, log free-running measures: edit distance, sequence success, lengths and repeats.
# - Long outputs fail more often even without exposure bias. The forced run is your control.
#
# Next: [11 · Degeneration](../3-diagnose/11-degeneration.ipynb), where outputs go badly wrong.
