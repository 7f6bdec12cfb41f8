import math

import numpy as np

world_loss = -np.log(np.prod([0.55, 0.75, 0.9, 0.65, 0.98]))
cat_gap = math.log(0.9 / 0.3) + math.log(0.8 / 0.15)


def running_gap(forced, own):
    return [math.log(math.prod(forced[:t]) / math.prod(own[:t])) for t in range(1, len(own) + 1)]
