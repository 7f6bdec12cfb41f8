# %% [markdown]
# # 21 · Project
#
# **Does your own task need a cure?**
#
# Take pairs of your own, measure a model's gaps, diagnose it, try one cure against the controls,
# and report. This notebook is the template. It runs as it stands, on an example, so run it once
# before you change it. The lesson takes about <!--time 21-->3 hours<!---->.
#
# **A cure that loses earns as many marks as one that wins.** The marks are for a fair test and an
# honest reading. They all come from the five written answers, which a person marks without running
# your training. So copy into each answer the numbers that it rests on.

# %%
import copy
import tempfile
import time
from pathlib import Path
from statistics import fmean

import course_utils as course
from course_utils import models

course.keep_your_work()

# %% [markdown]
# ## 1. Your pairs
#
# You need a CSV or TSV file with two columns, headed `source` and `target`. A few thousand short
# pairs are best: the limit is 60 characters or 30 words in each. Good tasks are small ones with a
# rule, such as dates in another format, numbers in words, plurals, or names in another alphabet.
# These models are too small to translate sentences.
#
# Put the file beside this notebook, and give its name below. If you leave that as `None`, the cell
# makes an example: Roman numerals, so that 1994 becomes MCMXCIV. Keep a copy of your file, and hand
# it in with the notebook.

# %%
# demo: read the pairs
my_file = None  # such as "pairs.csv"
by = "characters"  # or "words"


def roman(number):
    patterns = ["", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"]  # for the digits 0 to 9
    places = zip(f"{number:04}", ["M  ", "CDM", "XLC", "IVX"], strict=True)
    return "".join(patterns[int(d)].translate(str.maketrans("abc", abc)) for d, abc in places)


if my_file is None:
    my_file = Path(tempfile.mkdtemp(), "roman.csv")
    my_file.write_text("source,target\n" + "".join(f"{n},{roman(n)}\n" for n in range(1, 4000)))

task = models.Task.from_file(my_file, by=by)
print(f"{len(task.train)} pairs to train on, and {len(task.held_out)} held out")

# %% [markdown]
# Fix your measure now, before you have seen any result. This one is the share of greedy outputs
# that are exactly right. If your task has many right outputs, replace `task.is_right` by a test of
# your own.


# %%
# demo: the measure
def success(model, width=1):
    outputs = models.beam_search(model, task.held_out.source, task.max_length, width)
    pairs = zip(task.held_out.pairs(), outputs, strict=True)
    return fmean(task.is_right(source, output, target) for (source, target), output in pairs)


# %% [markdown]
# ### Written answer: the task
#
# *2 points.* Describe your pairs, with an example, and say where they came from.
#
# *Rubric.* One point for saying whether one output is right or many, and whether the next token
# depends on the prefix. One point for a measure of whole outputs that suits that.

# %% [markdown] written="project_task" points=2 minutes=30
# For the example: the numbers 1 to 3,999, generated, each paired with its Roman numeral, such as 1994
# and MCMXCIV. One output is right. The source settles the whole of it, but the model must work out
# from its prefix how far it has got, such as whether it has written two X's or three. Since one
# output is right, my measure is exact match of free runs on the held-out pairs.

# %% [markdown]
# ## 2. Measure and diagnose
#
# Train by teacher forcing. Choose `updates` on this seed, so that the model is often right but not
# always: a perfect model has nothing to cure, and a hopeless one gives a cure nothing to work with.

# %%
# demo: train, measure and diagnose
updates = 90


def forced_model(seed):
    model = models.EncoderDecoder(task, width=48, attention=True, seed=seed)
    models.Trainer(task, model, seed=seed, learning_rate=0.01).train(updates)
    return model


model = forced_model(seed=0)
scores = models.evaluate(model, task)
print(
    f"right outputs {success(model):z.1%}, perplexity {scores.perplexity:z.2f}, loss gap {scores.loss_gap:z.2f}"
)
print(
    f"accuracy gap {100 * scores.accuracy_gap:z.1f} points, aligned {100 * scores.aligned_gap:z.1f}"
)
course.diagnose(
    *models.two_paths(model, task),
    eos=models.END,
    is_right=task.is_right,
    decode=lambda ids: " ".join(task.target_vocabulary.decode(ids)),
)

# %% [markdown]
# ### Written answer: the diagnosis
#
# *2 points.* Say what is wrong with this model, if anything. `diagnose` may well say
# *inconclusive*, as it often does for a half-trained model. Then say what its numbers do settle, and
# what your trial will have to.
#
# *Rubric.* One point for the share of right outputs and the gap, by position and aligned, read
# correctly. One point for a verdict that follows from them, with another cause that you ruled out,
# and how.

# %% [markdown] written="project_diagnosis" points=2 minutes=30
# A good answer quotes its own run. For the example it would go like this: about six outputs in ten
# are right. The gap by position is about 9 points, but only about 3 are left after alignment, so
# most of it is a letter too many or too few, with a right tail out of line. It is not a fault in the
# harness or a mismatch, since `diagnose` found that the two paths agree on the same prefix. So there
# is little compounding to cure. I think that the model is undertrained, which the control of more
# forcing will test.

# %% [markdown]
# ## 3. One cure, against the controls
#
# Choose one cure, with the help of [lesson 20](20-which-cure.ipynb). Each is one setting of the
# trainer. Try one even if you found little compounding: your forecast may be that it loses.
#
# | cure | `cure =` |
# |---|---|
# | a reward, with an anchor | `{"objective": models.Reinforce(anchor=3)}`. Add `reward=` for a function of your own, from source, output and target to a number |
# | scheduled sampling | `{"epsilon": 0.5}` |
# | on-policy distillation | `{"objective": models.Distil(teacher)}`, once you have trained a larger `teacher` on the same task |
#
# ### Written answer: the plan
#
# *2 points.* Write this before you run the trial, and leave it as it is afterwards.
#
# *Rubric.* One point for why this cure suits your task and diagnosis. One point for a forecast,
# with the result that would make you drop the cure.

# %% [markdown] written="project_plan" points=2 minutes=30
# I will try REINFORCE with an anchor of 3, rewarding exact match. I have a judge but no better
# model, and the model is often right already, so a batch will hold both good and bad samples. I
# expect it to beat the starting model, but not more forcing, since with one right output the
# reference already says all that the reward can. I will drop it unless it is *better* than both
# controls.

# %% [markdown]
# The trial uses seeds that you have not looked at. For each, it trains one model by teacher
# forcing, and goes on from there in three ways. More forcing gets as much processor time as the
# cure took. On a larger task, try it with two seeds first.

# %%
# demo: about five seconds a seed
cure = {"objective": models.Reinforce(anchor=3)}
cure_updates = 40
seeds = [1, 2, 3, 4, 5]


def going_on(model, seed, **settings):
    return models.Trainer(
        task, copy.deepcopy(model), seed=seed + 1000, learning_rate=0.002, **settings
    )


results = []
for seed in seeds:
    start = forced_model(seed)
    cured, longer = going_on(start, seed, **cure), going_on(start, seed)
    began = time.process_time()
    cured.train(cure_updates)
    deadline = 2 * time.process_time() - began
    while time.process_time() < deadline:
        next(longer)
    results.append(
        {
            "the cure": success(cured.model),
            "teacher forcing": success(start),
            "more forcing": success(longer.model),
            "beam of 5": success(start, width=5),
        }
    )

for name in results[0]:
    shares = "  ".join(f"{row[name]:6.1%}" for row in results)
    lead = models.paired_difference([100 * (row["the cure"] - row[name]) for row in results])
    interval = f"{lead.low:+z.1f} to {lead.high:+z.1f} points"
    print(f"{name:16} {shares}", "" if name == "the cure" else f"  {interval}: {lead.word}")

# %% [markdown]
# A number can hide a hack, so read some outputs too.

# %%
# demo: the cured model's first errors
outputs = models.generate(cured.model, task.held_out.source, task.max_length)
errors = [
    (s, t, o)
    for (s, t), o in zip(task.held_out.pairs(), outputs, strict=True)
    if not task.is_right(s, o, t)
]
for source, target, output in errors[:5]:
    print("source:", task.source_text(source))
    print("  true:", *task.target_vocabulary.decode(target))
    print("  said:", *task.target_vocabulary.decode(output))

# %% [markdown]
# ## 4. Report
#
# ### Written answer: the result
#
# *2 points.* Paste your table, and say what it shows.
#
# *Rubric.* One point for five seeds, each with the cure, teacher forcing and both controls, at
# equal time. One point for comparing seed by seed, and claiming no more than that shows.

# %% [markdown] written="project_result" points=2 minutes=30
# A good answer holds the printed table for five seeds, and reads it by pairs. For instance: the
# cure was better than the starting model and the beam, but worse than more forcing for the same
# time. So the gain came from training further, with a lower learning rate, and there
# is no evidence that the reward added anything. With 200 held-out pairs, a difference of a point or
# two on one seed is within chance.

# %% [markdown]
# ### Written answer: your advice
#
# *2 points.* Someone must put this model to use next week. What should they do?
#
# *Rubric.* One point for advice that follows from your result and counts the cost. One point for a
# limit of your trial, or something in the outputs that the measure missed, and what you would test
# next.

# %% [markdown] written="project_advice" points=2 minutes=30
# If more forcing won, they should train for longer and leave the objective alone: it is simpler,
# and needs no sampling. The wrong outputs often look like proper numerals, so nobody will notice
# them by eye. I tried one anchor, on
# a small model that had not finished learning. Next I would train until the held-out loss stops
# falling, and repeat the trial from there.

# %% [markdown]
# ## The rubric
#
# | answer | points | for |
# |---|---|---|
# | the task | 2 | what makes an output right, and a measure that fits |
# | the diagnosis | 2 | the gaps read correctly, and a rival cause ruled out |
# | the plan | 2 | a cure that suits, and a forecast that could fail |
# | the result | 2 | five seeds, both controls, equal time, and no more claimed than shown |
# | your advice | 2 | what to do, what it costs, and what is still unknown |
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
