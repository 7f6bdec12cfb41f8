import math

import numpy as np

floor_epoch = 32


def warm_epsilon(k, warm_up, rate, floor):
    return np.clip(1 - rate * (k - warm_up), floor, 1)


def base_for(epsilon, k):
    return math.exp(math.log(epsilon) / k)
