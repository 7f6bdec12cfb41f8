"""Which kind of problem comes next: a missed kind soon, a mastered one seldom."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

STREAK_TO_MASTER = 2
RETRY_AFTER = 2  # other problems
DAYS_UNTIL_DUE = (0, 1, 3, 7, 21)  # after a streak of 0, 1, 2, 3, and 4 or more
MOST_IN_A_REVIEW = 5


class Mastery:
    def __init__(
        self, drills: Iterable[str], earlier: Mapping[str, Mapping[str, Any]] | None = None
    ) -> None:
        """`earlier` has the "streak" of each drill that was tried before, and its time, "at"."""
        self.streak = dict.fromkeys(drills, 0)
        days_late = {}
        for drill, entry in (earlier or {}).items():
            if isinstance(streak := entry.get("streak"), int) and streak >= 0:
                self.streak[drill] = streak
                wait = DAYS_UNTIL_DUE[min(streak, len(DAYS_UNTIL_DUE) - 1)]
                days_late[drill] = (time.time() - entry["at"]) / 86_400 - wait
        self.missed = {drill for drill in days_late if not self.streak[drill]}
        self.stale = {drill for drill, days in days_late.items() if days >= 0} - self.missed
        urgent = sorted(self.missed) + sorted(self.stale, key=days_late.__getitem__, reverse=True)
        self.review = urgent[:MOST_IN_A_REVIEW]
        in_order = sorted(self.streak, key=self.streak.__getitem__)
        self.due = {drill: turn for turn, drill in enumerate(in_order)}
        self.turn, self.just_retried = 0, False

    def next_drill(self) -> str:
        if self.review:
            return self.review[0]
        overdue = [
            drill for drill in self.due if drill in self.missed and self.due[drill] <= self.turn
        ]
        # A missed kind jumps the queue, but not twice running, or the rest would never come up.
        queue = overdue if overdue and not self.just_retried else self.due
        return min(queue, key=self.due.__getitem__)

    def record(self, drill: str, right: bool) -> None:
        self._take_turn(drill)
        self.stale.discard(drill)
        self.streak[drill] = self.streak[drill] + 1 if right else 0
        self.missed = self.missed - {drill} if right else self.missed | {drill}
        self.due[drill] = self.turn + (len(self.due) * self.streak[drill] if right else RETRY_AFTER)

    def postpone(self, drill: str) -> None:
        """A skipped kind comes back as soon as a missed one, but keeps its streak."""
        self._take_turn(drill)
        self.due[drill] = self.turn + RETRY_AFTER

    def state(self, drill: str) -> str:
        if drill in self.missed:
            return "missed"
        if drill in self.stale:
            return "due again"
        if self.streak[drill] >= STREAK_TO_MASTER:
            return "mastered"
        return "right once" if self.streak[drill] else "not tried"

    def _take_turn(self, drill: str) -> None:
        self.turn, self.just_retried = self.turn + 1, drill in self.missed
        self.review = [each for each in self.review if each != drill]
