# %% [markdown]
# # 07 · Test yourself
#
# **Can you do all eight without looking back?**
#
# Five cards go over the main results of this unit, and then the drills give you new numbers for as
# long as you like. Nothing here is marked. Keep a calculator at hand. The lesson takes about <!--time 07-->35 minutes<!---->.

# %%
import course_utils as course
from course_utils import Drills, recall_cards

course.keep_your_work()

# %% for_specs=true
from course_utils.assess import MultipleChoice

# %% [markdown]
# ## Five cards
#
# Type an answer and press Enter. Only then can you open the card's working, and the next card
# comes. You may write a number as `0.25`, `.25`, `0,25`, `1/4`, `25%` or `2.5e-1`. Keep three
# decimals.

# %%
recall_cards()

# %% [markdown]
# ## Drills
#
# The tiles are the [matrix of lesson 01](01-loss-curve.ipynb#The-matrix). A tile is mastered when
# you have solved two of its problems in a row, each at the first try and without opening the
# working. A kind that you miss or skip comes back soon, with other numbers. **Can you fill the
# map?**
#
# The map starts empty each time that you run the cell, so come back tomorrow and see what has
# stuck.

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
                "That makes the number more exact, but it would still never see a token of the model's own.",
            ),
            (
                "A self-fed run of the same weights",
                "The difference between the two is the gap. Measure it before you change anything.",
            ),
            (
                "Training again at ε = 0.5",
                "Perhaps later. So far nothing shows that there is a problem to cure.",
            ),
        ],
    ),
    MultipleChoice(
        "For which output would you expect the largest loss gap?",
        right=1,
        choices=[
            (
                "A long one with a wrong token near its start",
                "The most steps are left to read the error back.",
            ),
            ("A long one whose only wrong token is its last", "No step ever reads that token."),
            (
                "A long one with no wrong token",
                "Then both runs are fed the same tokens, and the gap is exactly 0.",
            ),
        ],
    ),
    MultipleChoice(
        "One step of a self-fed run has a loss of 14, and the others are near 0.1. What happened at that step?",
        right=3,
        choices=[
            (
                "The model was about 140 times less sure than usual",
                "The loss is a logarithm. Each 2.3 nats is a factor of ten.",
            ),
            (
                "The probability was exactly 0",
                "That would cost infinity, or the cap if it were clamped.",
            ),
            (
                "The true token got about one in a million",
                "14 is about six times 2.3. One confident mistake can outweigh a hundred good steps.",
            ),
        ],
    ),
]

# %% [markdown]
# ## Three lines to remember
#
# - Cross-entropy loss: $-\log p$ for a step, the sum for a sequence, the mean to compare lengths.
# - Loss gap: self-fed minus forced, for the same weights on the same target.
# - ε: the chance of the true token, with one coin for each step after the first.
#
# So far we have handed you the probabilities. In unit 2 a real model supplies them.
#
# ## Further reading
#
# - Goodfellow, Bengio and Courville (2016), *Deep Learning*, sections 10.2 and 10.4: recurrent
#   networks, teacher forcing and encoder–decoders, as a textbook tells them.
#
# The [glossary](glossary.md) has the main terms of the course, and says which are our own.
