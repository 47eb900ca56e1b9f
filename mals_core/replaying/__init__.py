"""One trial looked at closely."""

from .rounds import ReplayedRound, Visit, replay, replaying_rounds
from .trajectory import Trajectory, following

__all__ = [
    "ReplayedRound", "Trajectory", "Visit", "following", "replay", "replaying_rounds",
]  # fmt: skip
