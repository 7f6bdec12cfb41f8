from fractions import Fraction

import numpy as np

mixed_loss = Fraction(945, 1000)


def epsilon_for(truth, own, wanted):
    return np.interp(wanted, [truth, own], [1, 0])


def all_teacher_chance(epsilon, steps):
    return np.prod([epsilon for _ in range(1, steps)])
