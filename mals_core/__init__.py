"""CP (PARAFAC) decomposition of tensors of 3 to 6 ways, many trials at once, in numpy alone."""

from .arrays import Array, Flags, Indices
from .computation import Computation, drain
from .driver import Fit, fit
from .fitting import STARTS, Line, line_search
from .limits import InputError
from .methods import (
    ALS,
    CG,
    ELS,
    LM,
    METHODS,
    RALS,
    BestOfN,
    Extrapolated,
    Method,
    Search,
    plain_method,
)
from .model import Model
from .modelling import (
    Decomposition,
    RankScan,
    SplitHalf,
    core_consistency,
    decompose,
    degeneracy,
    factor_match,
    scan_ranks,
    score,
    slice_influence,
    split_half,
)
from .racing import (
    Arena,
    Comparison,
    Contender,
    Race,
    Study,
    Tuned,
    arena,
    autotune,
    compare,
    study,
)
from .replaying import ReplayedRound, replay
from .runs import Runs, Stop
from .tensors import (
    GALLERY,
    Challenge,
    Fluorescence,
    Given,
    PaperTensor,
    RandomTensor,
    paper_tensor,
)
from .validation import as_real, fittable_norm2

__version__ = "0.2.0"

__all__ = [
    "ALS",
    "CG",
    "ELS",
    "GALLERY",
    "LM",
    "METHODS",
    "RALS",
    "STARTS",
    "Arena",
    "Array",
    "BestOfN",
    "Challenge",
    "Comparison",
    "Computation",
    "Contender",
    "Decomposition",
    "Extrapolated",
    "Fit",
    "Flags",
    "Fluorescence",
    "Given",
    "Indices",
    "InputError",
    "Line",
    "Method",
    "Model",
    "PaperTensor",
    "Race",
    "RandomTensor",
    "RankScan",
    "ReplayedRound",
    "Runs",
    "Search",
    "SplitHalf",
    "Stop",
    "Study",
    "Tuned",
    "arena",
    "as_real",
    "autotune",
    "compare",
    "core_consistency",
    "decompose",
    "degeneracy",
    "drain",
    "factor_match",
    "fit",
    "fittable_norm2",
    "line_search",
    "paper_tensor",
    "plain_method",
    "replay",
    "scan_ranks",
    "score",
    "slice_influence",
    "split_half",
    "study",
]  # fmt: skip
