# %% [markdown]
# # 21 · Project
#
# **Does your own task need a cure?**
#
# You will train a model on your own data, diagnose it, and test one cure. This notebook already
# contains an example, so run it once before you change it. The lesson takes
# about <!--time 21-->3 hours<!---->.
#
# **You can get full points even if your cure fails.** All the points come from five written
# answers. The person who grades them will not run your code, so copy the numbers that you use into
# each answer.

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
# You need a CSV or TSV file (comma- or tab-separated) with columns named `source` and `target`. A
# few thousand short pairs are best. Each source or target can have up to 60 characters. If your
# tokens are words, the limit is 30 words. Choose a small task with a rule, such as changing the
# format of dates or forming plurals. These models are too small to translate sentences.
#
# Put the file beside this notebook, and set `my_file` to its name. Hand in the file with the
# notebook. If `my_file` stays `None`, the cell makes example pairs of Roman numerals, such as 1994
# and MCMXCIV.

# %%
# demo: read the pairs
my_file = None  # such as "pairs.csv"
by = "characters"  # or "words", or ("words", "characters") to read words and write characters
columns = {}  # if your columns have other names, such as {"source": "word", "target": "plural"}


def roman(number):
    patterns = ["", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"]  # for the digits 0 to 9
    places = zip(f"{number:04}", ["M  ", "CDM", "XLC", "IVX"], strict=True)
    return "".join(patterns[int(d)].translate(str.maketrans("abc", abc)) for d, abc in places)


if my_file is None:
    my_file = Path(tempfile.mkdtemp(), "roman.csv")
    my_file.write_text("source,target\n" + "".join(f"{n},{roman(n)}\n" for n in range(1, 4000)))

task = models.Task.from_file(my_file, by=by, **columns)
print(f"{len(task.train)} pairs to train on, and {len(task.held_out)} held out")

# %% [markdown]
# Choose your measure before you see any result. The function `success` gives the fraction of greedy
# outputs that are exactly right. If your task has many right outputs, write your own test. It must
# take the source, the output and the target as lists of ids, and return `True` or `False`. Replace
# every `task.is_right` in this notebook with your test.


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
# *Rubric.* One point for saying whether a source has one right output or many, and whether the next
# token depends on the prefix. One point for choosing a suitable measure of whole outputs.

# %% [markdown] written="project_task" points=2 minutes=30
# In the example, code generated the numbers 1 to 3,999 and their Roman numerals, such as 1994 and
# MCMXCIV. Each source has one right output. The source decides the whole output, but the model
# needs its prefix to know how much it has written. For example, it must know whether it has written
# X twice or three times. Because only one output is right, my measure is the exact match of
# self-fed runs on the held-out pairs.

# %% [markdown]
# ## 2. Measure and diagnose
#
# The next cell trains by teacher forcing. Choose `updates` so that roughly 30% to 80% of the
# outputs are right. A perfect model needs no cure, and a cure cannot help a model that is almost
# never right. In the report of `diagnose`, read the verdict first.

# %%
# demo: train, measure and diagnose
updates = 90


def forced_model(seed, width=48, updates=updates):
    model = models.EncoderDecoder(task, width=width, attention=True, seed=seed)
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
    *models.two_paths(model, task),  # `score`, `generate` and the held-out pairs
    eos=models.END,
    is_right=task.is_right,
    decode=lambda ids: " ".join(task.target_vocabulary.decode(ids)),
)

# %% [markdown]
# ### Written answer: the diagnosis
#
# *2 points.* Say what is wrong with this model, if anything. If the verdict is *inconclusive*,
# `diagnose` could not decide. Then say what you still need to test.
#
# *Rubric.* Report the fraction of right outputs, the accuracy gap and the aligned gap. You get one
# point for saying what these numbers mean. One point for a conclusion that follows from these
# numbers. Your conclusion must also use the numbers to reject one other explanation.

# %% [markdown] written="project_diagnosis" points=2 minutes=30
# A good answer quotes numbers from your own run. In the example, about six outputs in ten are
# right. The accuracy gap is about 9 percentage points, but only about 3 points remain after
# alignment. So most of the gap comes from an extra or missing letter, which moves the correct
# letters after it to the wrong positions. There is little compounding to cure. The cause is not a
# bug, because `diagnose` found no bug. I think that the model has not trained for long enough, and
# the comparison with longer training will test this.

# %% [markdown]
# ## 3. One cure, against the baselines
#
# Choose one cure from the table. [Lesson 20](20-which-cure.ipynb) can help you. If you think that
# your model needs no cure, still test one, and predict that it will not help.
#
# | cure | `cure =` |
# |---|---|
# | REINFORCE with an anchor (lesson 19) | `{"objective": models.Reinforce(anchor=3)}` |
# | scheduled sampling, with a fixed ε | `{"epsilon": 0.5}` |
# | on-policy distillation (lesson 18), from a larger model that is trained for longer | `{"objective": models.Distil(forced_model(0, 96, 10 * updates))}` |
#
# The default reward is `task.is_right`. If you wrote your own test, or want another reward, pass
# `reward=my_reward` to `Reinforce`. The function receives **lists of token ids, not text**. This
# example only shows how to convert the ids:
#
# ```python
# def my_reward(source, output, target):
#     tokens = task.target_vocabulary.decode(output)  # ["X", "I", "V", "<end>"]
#     text = "".join(tokens).removesuffix("<end>")  # "XIV"
#     return float("IIII" not in text)
# ```
#
# ### Written answer: the plan
#
# *2 points.* Write your plan before you test the cure, and do not change it afterwards.
#
# *Rubric.* One point for using your task and your diagnosis to explain why you chose this cure. One
# point for predicting the result, and saying which result would make you reject the cure.

# %% [markdown] written="project_plan" points=2 minutes=30
# I will try REINFORCE with an anchor of 3, and reward an exact match. I can judge whole outputs,
# but I have no better model to use as a teacher. The model is often right already, so a batch will
# contain both good and bad samples. I expect the cure to beat the starting model. I do not expect
# it to beat longer training: only one output is right, so the reward gives no information beyond
# the reference. I will reject the cure unless it is *better* than both longer training and beam
# search.

# %% [markdown]
# For each of five new seeds, the next cell trains a starting model. It then tries three ways to
# improve that model: the cure, longer training and beam search. The last two are the **baselines**.
# Longer training gets as much time as the cure.
#
# The printed table has one column for each seed. Below the table, the cure is compared with each
# other method. The numbers in brackets are the 95% interval of the difference.

# %%
# demo: about five seconds for each seed. On a larger task, try two seeds first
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
    seconds = time.process_time() - began
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        next(longer)
    results.append(
        {
            "the cure": success(cured.model),
            "the starting model": success(start),
            "longer training": success(longer.model),
            "beam of 5": success(start, width=5),
        }
    )

for name in results[0]:
    print(f"{name:18}", *(f"{row[name]:7.1%}" for row in results))
print()
for name in list(results[0])[1:]:
    lead = models.paired_difference([100 * (row["the cure"] - row[name]) for row in results])
    interval = f"{lead.low:+z.1f} to {lead.high:+z.1f} points"
    print(f"Compared with {name}, the cure is {lead.word} ({interval}).")

# %% [markdown]
# In our example, the cure improves the starting model, but longer training does better still.
# Scores do not tell you what goes wrong, so read some outputs too.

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
# ### Keep your model
#
# The next cell saves the last seed's cured model and its task in one file, beside your pairs. If
# longer training was better, save `longer.model` instead.

# %%
# demo: for pairs.csv, this writes pairs.model
models.save_model(cured.model, task, Path(my_file).with_suffix(".model"))

# %% [markdown]
# On another day, run the first two code cells, and then the cell below. This works only for your
# own file, because the example is in a temporary folder.

# %%
# demo: load the model, and give it text
my_model, my_task = models.load_model(Path(my_file).with_suffix(".model"))
my_source = my_task.source_text(my_task.train.pairs()[0][0])  # or your own text, such as "1994"
models.run_text(my_model, my_task, my_source)

# %% [markdown]
# ## 4. Report
#
# ### Written answer: the result
#
# *2 points.* Paste your table, and say what it shows.
#
# *Rubric.* One point for reporting all four rows for five seeds, with equal time for the cure and
# longer training. One point for comparing the methods seed by seed, and claiming only what the
# results show.

# %% [markdown] written="project_result" points=2 minutes=30
# A good answer includes the printed table for five seeds, and compares the methods on each seed. In
# the example, the cure was better than the starting model and better than beam search. It was worse
# than longer training for the same time. So the gain came from extra training with a lower learning
# rate, and there is no evidence that the reward added anything. With 200 held-out pairs, a
# difference of one or two percentage points on one seed could be due to chance.

# %% [markdown]
# ### Written answer: your advice
#
# *2 points.* Someone must start using this model next week. What should they do?
#
# *Rubric.* One point for advice that follows from your result and considers the cost. One point for
# naming a weakness of your experiment or your measure, and saying what you would test next.

# %% [markdown] written="project_advice" points=2 minutes=30
# If longer training did best, they should train for longer and keep the ordinary loss. That method
# is simpler, and it needs no sampling. They should know that wrong outputs often look like correct
# numerals, so a reader will not notice the errors. I tried only one anchor, on a small model that
# had not finished learning. Next I would train until the held-out loss stops falling, and repeat
# the experiment from that model.

# %% [markdown]
# The [glossary](glossary.md) explains the course's terms.
