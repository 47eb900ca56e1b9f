"""Random numbers that depend on the seed, their purpose, the round and the trial alone."""

from enum import IntEnum

import numpy as np

from .arrays import Array, Indices


class Purpose(IntEnum):
    """Separate streams, or a trial could start at the factors that made the data."""

    DATA = 0
    START = 1
    PROBES = 2
    HOLD_OUT = 3
    SKETCH = 4
    HALVES = 5
    TUNING = 6


def generator(seed: int, purpose: Purpose, *key: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(purpose), *key)))


def draw(
    seed: int, purpose: Purpose, round_: int, trials: Indices, count: int, uniform: bool = False
) -> Array:
    """`count` numbers for each trial, standard normal or uniform on [0, 1).

    A generator costs as much as dozens of small sweeps, so trials share one in blocks. Blocks
    shrink for large models, where drawing the other trials' numbers would cost more.
    """
    block_size = min(256, max(1, 2**14 // count))
    blocks, rows = np.divmod(trials, block_size)
    numbers = np.empty((len(trials), count))
    for block in set(blocks.tolist()):
        members = np.flatnonzero(blocks == block)
        rng = generator(seed, purpose, round_, block)
        shape = (int(rows[members].max()) + 1, count)
        drawn = rng.random(shape) if uniform else rng.standard_normal(shape)
        numbers[members] = drawn[rows[members]]
    return numbers
