"""What is in my data?"""

from . import preprocessing
from .decomposition import Decomposition, decompose, decomposing
from .diagnostics import (
    CONSISTENT,
    DEGENERATE,
    SliceInfluence,
    consistency_can_judge,
    core_consistency,
    degeneracy,
    in_own_gaps,
    slice_influence,
)
from .halves import VALID, SplitHalf, congruence_text, split_half, splitting
from .holding_out import HeldOut
from .matching import best_pairing, congruences, factor_match
from .rank_scan import NO_BETTER_THAN_ZERO, RankFit, RankScan, scan_ranks, scanning
from .scoring import score

__all__ = [
    "CONSISTENT", "DEGENERATE", "NO_BETTER_THAN_ZERO", "VALID", "Decomposition", "HeldOut",
    "RankFit", "RankScan", "SliceInfluence", "SplitHalf", "best_pairing", "congruence_text",
    "congruences", "consistency_can_judge", "core_consistency", "decompose", "decomposing",
    "degeneracy", "factor_match", "in_own_gaps", "preprocessing", "scan_ranks", "scanning",
    "score", "slice_influence", "split_half", "splitting",
]  # fmt: skip
