"""A first exercise, to learn how they work."""

from ..exercise import Exercise

EXERCISES = {
    "steps_needed": Exercise(
        lambda word: len(word) + 1,
        [{"word": "BALLOON"}],
        {
            "end-not-counted": len,
            "start-counted": lambda word: len(word) + 2,
            "repeats-not-counted": lambda word: len(set(word)) + 1,
        },
        by_hand=True,
    )
}
