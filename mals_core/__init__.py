"""CP (PARAFAC) decomposition of three-way tensors, many trials at once, in numpy alone."""

from .comparison import Comparison, compare
from .decomposition import Decomposition, decompose
from .diagnostics import core_consistency, degeneracy, slice_influence
from .driver import Fit, fit
from .limits import InputError
from .line import Line, line_search
from .matching import factor_match
from .methods import ALS, CG, ELS, LM, METHODS, RALS, BestOfN, Extrapolated, Method
from .model import Model
from .race import Contender, Given, Race
from .rank_scan import RankScan, scan_ranks
from .replaying import ReplayedRound, replay
from .runs import Runs, Stop
from .search import Search
from .starts import STARTS
from .tensors import Fluorescence, PaperTensor, RandomTensor, paper_tensor
from .tuning import Study, study

__version__ = "0.1.0"

__all__ = [
    "ALS", "CG", "ELS", "LM", "METHODS", "RALS", "STARTS", "BestOfN", "Comparison", "Contender",
    "Decomposition", "Extrapolated", "Fit", "Fluorescence", "Given", "InputError", "Line", "Method",
    "Model", "PaperTensor", "Race", "RandomTensor", "RankScan", "ReplayedRound", "Runs", "Search",
    "Stop", "Study", "compare", "core_consistency", "decompose", "degeneracy", "factor_match",
    "fit", "line_search", "paper_tensor", "replay", "scan_ranks", "slice_influence", "study",
]  # fmt: skip
