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
    slice_influence,
)
from .matching import factor_match
from .rank_scan import RankScan, scan_ranks, scanning

__all__ = [
    "CONSISTENT", "DEGENERATE", "Decomposition", "RankScan", "SliceInfluence",
    "consistency_can_judge", "core_consistency", "decompose", "decomposing", "degeneracy",
    "factor_match", "preprocessing", "scan_ranks", "scanning", "slice_influence",
]  # fmt: skip
