"""One trial looked at closely."""

from .rounds import ReplayedRound, Visit, replay, replaying_rounds
from .trajectory import Trajectory, following
from .valley import Valley

__all__ = [
    "ReplayedRound",
    "Trajectory",
    "Valley",
    "Visit",
    "following",
    "replay",
    "replaying_rounds",
]  # fmt: skip
