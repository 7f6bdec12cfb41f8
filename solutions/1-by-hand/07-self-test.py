# %% [markdown]
# # 07 · Test yourself
#
# **Can you solve all eight cases without looking at the earlier lessons?**
#
# Five question cards review this unit. Then come practice problems with new numbers, called
# *drills*. Nothing here is graded. You need a calculator. The lesson takes about <!--time 07-->35
# minutes<!---->.

# %%
import course_utils as course
from course_utils import Drills, recall_cards

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import MultipleChoice

# %% [markdown]
# ## Five cards
#
# Type an answer, and press Enter. Keep three decimal places. You can then open the calculation, and
# the next card appears. On these cards, you may write a number as `0.25`, `.25`, `0,25`, `1/4`,
# `25%` or `2.5e-1`.

# %%
recall_cards()

# %% [markdown]
# ## Drills
#
# The next cell shows one box for each of the [eight cases](01-loss-curve.ipynb#The-eight-cases). A
# case is *mastered* when you solve two of its problems, one after the other. You must solve each
# problem at the first try, without pressing *Show the calculation*. If you skip a problem or get it
# wrong, a similar problem soon follows. **Can you master all eight cases?**
#
# Your results are saved. When you return, the drills first offer a few cases that you got wrong or
# have not practised recently.

# %%
Drills()

# %% [markdown]
# ## Self-test

# %% self_test=true
[
    MultipleChoice(
        "A colleague reports a loss of 0.2 on new data, measured with teacher forcing. What do you ask for next?",
        right=2,
        choices=[
            (
                "The same loss on ten times as much new data",
                "More data makes the number more exact, but the model would still never read its own tokens.",
            ),
            (
                "The self-fed loss of the same model",
                "The self-fed loss minus the forced loss is the loss gap. Measure the gap before you change anything.",
            ),
            (
                "A new training run at ε = 0.5",
                "Training again may be useful later. So far, nothing shows that the model has a problem.",
            ),
        ],
    ),
    MultipleChoice(
        "For which output would you expect the largest loss gap?",
        right=1,
        choices=[
            (
                "A long output with a wrong token near its start",
                "An early error is in the prefix of many later steps, and it can raise the loss of each of them.",
            ),
            (
                "A long output in which only the last token is wrong",
                "No step ever reads the last token, so an error in that token adds nothing to the gap.",
            ),
            (
                "A long output with no wrong token",
                "If no token is wrong, the forced run and the self-fed run are fed the same tokens. So the gap is exactly 0.",
            ),
        ],
    ),
    MultipleChoice(
        "One step of a self-fed run has a loss of 14. The other steps have losses near 0.1. What happened at the step with the large loss?",
        right=3,
        choices=[
            (
                "The true token's p was about 140 times lower than usual",
                "The loss is a logarithm. Each time that the loss rises by 2.3, p is divided by ten.",
            ),
            (
                "The true token's p was exactly 0",
                "At p = 0 the loss would be infinite. With clamping, the loss would be −log of the floor.",
            ),
            (
                "The true token's p was about one in a million",
                "Dividing p by ten adds 2.3 to the loss, and 14 is about six times 2.3. One very small p can add more loss than a hundred good steps together.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - A step's loss is $-\log p$. Add the step losses for a sequence, and use their mean to compare
#   sequences of different lengths.
# - The loss gap is the self-fed loss minus the forced loss, with the same weights and target.
# - ε is the probability of feeding the true token. Each step after the first has its own coin.
#
# In unit 2, the probabilities will come from a real model.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*, sections 10.2 and 10.4, covers RNNs,
#   teacher forcing and encoder–decoders.
#
# The [glossary](glossary.md) explains the course's terms.
