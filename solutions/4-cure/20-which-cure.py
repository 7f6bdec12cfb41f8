# %% [markdown]
# # 20 · Which cure, when
#
# **Your model generates badly. What should you try first?**
#
# This page helps you to find the cause of a problem, and to choose a cure. There is nothing to hand
# in. The lesson takes about <!--time 20-->10 minutes<!---->.

# %%
import course_utils as course
from course_utils import plots

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import MultipleChoice

# %% [markdown]
# ## From a symptom to a cure
#
# Several rows may apply to one model, so read them all. The *gap* is the difference between the
# forced score and the self-fed score. The links open the lessons.
#
# | the symptom | → the test | → the cause | → the cure |
# |---|---|---|---|
# | The first token is often wrong, or the score is suspiciously good. | Give the training code and the generation code the same prefix, and compare their predictions ([14](../3-diagnose/14-clinic.ipynb)). | a bug | Fix the bug ([14](../3-diagnose/14-clinic.ipynb)). |
# | The output repeats itself in a loop. | Sample from the same model ([11](../3-diagnose/11-degeneration.ipynb)). | the decoding strategy | Sample at a temperature near 1 ([11](../3-diagnose/11-degeneration.ipynb)). A low temperature can bring the loops back ([16](../4-cure/16-search.ipynb)). |
# | Long outputs fail more often, but the error rate per token is constant. | Compare the edits per token in short and long outputs ([10](../2-train/10-real-words.ipynb)). | accumulation: more steps give more chances of an error | Train for longer ([12](../3-diagnose/12-does-it-help.ipynb)). |
# | The gap is large, but the outputs look good. | Align each output with its target, or judge the output as a whole ([10](../2-train/10-real-words.ipynb), [11](../3-diagnose/11-degeneration.ipynb)). | **1. A harmless difference** | Use a better measure. The model needs no cure ([12](../3-diagnose/12-does-it-help.ipynb)). |
# | There is one step at which the model can only guess. In a forced run, the later steps are nearly perfect. | Train a new model with *blanks* in place of the previous tokens. Check whether it learns that step ([13](../3-diagnose/13-transformers.ipynb)). | **3. A shortcut** | Train with blanks, or write the target in another order ([13](../3-diagnose/13-transformers.ipynb)). |
# | A self-fed run starts well, and then gets worse and worse. | Insert one error, and compare with a run without it ([18](../4-cure/18-ask-the-expert.ipynb)). | **4. Compounding** | Get labels for the states after an error ([18](../4-cure/18-ask-the-expert.ipynb)). Adding noise to the inputs cured the wave model ([17](../4-cure/17-waves.ipynb)), but not the car in fog. |
# | There is a gap, but no other row applies. | Check whether the null model has a gap of about the same size ([08](../2-train/08-write-the-decoder.ipynb)). | **2. Missing information** | Train for longer. If a source has several possible targets, part of the gap will remain ([12](../3-diagnose/12-does-it-help.ipynb)). |
#
# If you have a judge that checks whole outputs, sample again whenever it rejects an output. If the
# judge is available only during training, use its scores as the reward in REINFORCE. Add the forced
# loss as an *anchor*, which keeps the model close to the data ([19](../4-cure/19-reward.ipynb)).
#
# Be careful with scheduled sampling when the right token depends on the prefix. Its targets are
# then *stale*: they were made for a different prefix ([12](../3-diagnose/12-does-it-help.ipynb)).
#
# ## What the cures gained

# %% forecast="cures-overall"
MultipleChoice(
    "Which cures beat longer training by tens of percentage points?",
    right=2,
    choices=[
        (
            "Nearly all the cures that we tried",
            "Some models had simply not finished learning. For those models, a cure was at most a few percentage points better than longer training.",
        ),
        (
            "The cures for a shortcut or compounding",
            "Longer training did not help with the waves or the car in fog. It also did not help with the larger star of lesson 13. On these three tasks, the cures helped greatly.",
        ),
        (
            "None of the cures that we tried",
            "In the fog, longer training kept no car on the road. DAgger kept nearly all the cars on the road.",
        ),
    ],
)

# %%
plots.cures_at_a_glance()

# %% [markdown]
# The left panel compares each cure with longer training. For the right panel, we also tried simple
# additions, such as a beam or a filter. The best of these baselines is named on the right. On the
# waves, a filter is as good as the cures. Each row has its own measure, so do not compare one row
# with another.
#
# We have only a few runs, so each dot is an estimate. The line through a dot is its **95%
# interval**: the true difference probably lies somewhere on that line. Some lines are too short to
# see. If a line crosses 0, we cannot say which method is better, and the figure says *undecided*.
#
# The first four cures are for a shortcut or for compounding, and they do far better than longer
# training. The other four add little to longer training.
#
# Two results are not in the figure. A very simple network that was trained without fog drove as
# well as DAgger. Also, both cures for molecules gave a lower likeness than longer training did.
#
# We chose the car in fog, the waves and the star because they show their causes clearly. These
# tasks do not tell you how common the causes are in large models. `docs/cures.md` has every result.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model writes database queries. During training, you can run each query to check its result. After training, the model gets only one attempt at each query. Longer training and beam search no longer help. What should you try next?",
        right=2,
        choices=[
            (
                "Scheduled sampling",
                "Many different queries can give the right result. In a query, later tokens depend on earlier choices. So the targets of scheduled sampling would be stale.",
            ),
            (
                "REINFORCE, with an anchor",
                "Running a query gives you a judge that checks a whole output. You also have a model that is sometimes right. REINFORCE needs both of these things.",
            ),
            (
                "DAgger",
                "DAgger needs an expert. A test of the whole query cannot say which token should follow a prefix.",
            ),
        ],
    ),
    MultipleChoice(
        "A report says that a model improved after 200 updates of a new training method. What do you ask for first?",
        right=1,
        choices=[
            (
                "The result of ordinary training for the same time",
                "Longer ordinary training is the baseline. Several of our own cures were no better than this baseline.",
            ),
            (
                "The loss gap of the model after the 200 updates",
                "A model that ignores its prefix has no gap, so a small gap does not prove that a model is good. Judge the outputs.",
            ),
            (
                "The perplexity of the model after the 200 updates",
                "Perplexity is measured only on forced runs, so it can mislead you. Adding noise cured the wave model, but made its forced score worse.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A gap has four possible causes. Only a shortcut and compounding need a different way of
#   training.
# - Training on a model's own outputs works if the targets or rewards are made for those outputs.
# - Compare every cure with longer training, and with another decoding strategy.
#
# The [glossary](glossary.md) explains the course's terms.
