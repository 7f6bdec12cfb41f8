# %% [markdown]
# # 20 · Which cure, when
#
# **Your model generates badly. What should you try first?**
#
# This page leads from a symptom, through a test, to a cause and its cure. There is nothing to hand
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
# Several rows may apply to one model, so read them all. Each link opens the lesson that shows that
# step.
#
# | the symptom | → the test | → the cause | → the cure |
# |---|---|---|---|
# | The very first token is often wrong, or the score is too good to be true. | Give both paths the same prefix ([14](../3-diagnose/14-clinic.ipynb)). | a bug | Fix it ([14](../3-diagnose/14-clinic.ipynb)). |
# | The output loops. | Keep the weights, and sample ([11](../3-diagnose/11-degeneration.ipynb)). | the decoding strategy | Sample at a temperature near 1 ([11](../3-diagnose/11-degeneration.ipynb)). A low one can bring the loops back ([16](../4-cure/16-search.ipynb)). |
# | Long outputs fail more often, but the errors for each token stay level. | Count the edits for each token, by length ([10](../2-train/10-real-words.ipynb)). | accumulation | Train for longer ([12](../3-diagnose/12-does-it-help.ipynb)). |
# | The gap is large, but the outputs read well. | Align them, and judge each one whole ([10](../2-train/10-real-words.ipynb), [11](../3-diagnose/11-degeneration.ipynb)). | **1. A harmless difference** | Use a better measure. The model needs no cure ([12](../3-diagnose/12-does-it-help.ipynb)). |
# | One step is a guess, and the later steps are nearly perfect when forced. | Take the teacher's tokens away in training ([13](../3-diagnose/13-transformers.ipynb)). | **3. A shortcut** | Train with blanks, or choose a target with no shortcut ([13](../3-diagnose/13-transformers.ipynb)). |
# | A run starts as well as the forced one, and then gets ever worse. | Plant one error, and compare with a run without it ([18](../4-cure/18-ask-the-expert.ipynb)). A shortcut also makes an error spread ([08](../2-train/08-write-the-decoder.ipynb)). | **4. Compounding** | Get labels for the states after an error ([18](../4-cure/18-ask-the-expert.ipynb)). Noise on the inputs was enough for the waves ([17](../4-cure/17-waves.ipynb)), but not in the fog. |
# | None of these fits, and a gap is left. | Compare it with the null's ([08](../2-train/08-write-the-decoder.ipynb)). | **2. Missing information** | Train for longer. If the source does not settle the answer, some gap will stay ([12](../3-diagnose/12-does-it-help.ipynb)). |
#
# If you have only a judge of whole outputs, sample again whenever it rejects one. If you cannot use
# the judge after training, try a reward with an anchor ([19](../4-cure/19-reward.ipynb)). Be careful with scheduled sampling,
# because its targets are stale whenever the right token depends on the prefix ([12](../3-diagnose/12-does-it-help.ipynb)).
#
# ## What the cures gained

# %% forecast="cures-overall"
MultipleChoice(
    "Which cures beat more forcing by tens of points?",
    right=2,
    choices=[
        (
            "Nearly all of them",
            "Where a model had only not finished learning, the gains were a few points at most.",
        ),
        (
            "Those for a shortcut or for compounding",
            "On the waves, in the fog and on the larger star, more training did not help.",
        ),
        (
            "None of them",
            "In the fog, more forcing kept no car on the road, and DAgger kept nearly all.",
        ),
    ],
)

# %%
plots.cures_at_a_glance()

# %% [markdown]
# Each row has its own measure, so compare a row with 0, and not with the other rows. The first four
# rows are cases of causes 3 and 4. In the others, more training still helps, and a cure adds little.
# On molecules, both cures also made the outputs less like real ones.
#
# We chose the fog, the waves and the star because they show their causes clearly. They do not tell
# you how common these causes are in large models. For any model, first find the cause,
# and then compare the cure with cheap controls. `docs/cures.md` has every result.
#
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A model writes database queries, and you can run each to see whether it gives the right rows. More training and a beam no longer help, and in use you may run only one query. What next?",
        right=2,
        choices=[
            (
                "Scheduled sampling",
                "Many queries are right, and later tokens depend on earlier choices. Its targets would be stale.",
            ),
            (
                "REINFORCE, with an anchor",
                "You have a judge of whole outputs, and a model that is sometimes right.",
            ),
            ("DAgger", "A test of the whole query cannot say which token should follow a prefix."),
        ],
    ),
    MultipleChoice(
        "A report says that 200 updates of a new method beat the model that they started from. What do you ask for first?",
        right=1,
        choices=[
            (
                "The same start, trained on as before for the same time",
                "That control took away several of our own wins.",
            ),
            ("Its loss gap", "A model that ignores its prefix has no gap. Judge the outputs."),
            (
                "Its perplexity",
                "Perplexity is measured with the teacher. The noise that cured the waves made that score worse.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A gap has four possible causes, and only a shortcut and compounding need another way of training.
# - Training on a model's own outputs works, if the targets or the rewards are made for them.
# - Compare every cure with more training and with another way of decoding.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
