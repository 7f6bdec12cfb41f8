# %% [markdown]
# # 07 · Test yourself
#
# **Can you do all eight without looking back?**
#
# Five cards go over the main results of this unit, and then the drills give you new numbers for as
# long as you like. Nothing here is marked. Keep a calculator at hand. About 45 minutes.

# %%
import course_utils as course
from course_utils.practice.drills import Drills, recall_cards

course.keep_your_work()

# %% [markdown]
# ## Five cards
#
# Type an answer and press Enter. Only then can you open the card's steps, and the next card comes.
# You may write a number as `0.25`, `.25`, `0,25`, `1/4`, `25%` or `2.5e-1`. Keep three decimals.

# %%
recall_cards()

# %% [markdown]
# ## Drills
#
# The tiles are the [matrix of lesson 01](01-loss-curve.ipynb#The-matrix). A tile is mastered when you
# have solved two of its problems in a row, each at the first try and without opening the steps. A
# kind that you miss or skip comes back soon, with other numbers. **Can you fill the map?**
#
# The map starts empty each time that you run the cell, so come back tomorrow and see what has stuck.

# %%
Drills()

# %% [markdown]
# ## Self-test

# %%
course.self_test("07-self-test")

# %% [markdown]
# ## Three lines to remember
#
# - Loss: $-\log p$ for a step, the sum for a sequence, the mean to compare lengths.
# - Loss gap: self-fed minus forced, for the same weights on the same target.
# - ε: the chance of the true token, with one coin for each step after the first.
#
# So far we have handed you the probabilities. In unit 2 a real model supplies them.
#
# Next: [08 · Write the decoder](../2-train/08-write-the-decoder.ipynb).
