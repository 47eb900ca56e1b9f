"""Which method is better?"""

from .comparison import Comparison, compare
from .metrics import METRICS, Judgement
from .race import Contender, Race
from .race_run import RaceRun, Standing
from .statistics import Estimate, count_ratio
from .studies import Cell, Study, study, studying
from .success import own_margin
from .summaries import FLOOR, Curves, cost_histogram
from .variation import option_owners, tunables, varied
from .wording import cost_text, share_text

__all__ = [
    "FLOOR",
    "METRICS",
    "Cell",
    "Comparison",
    "Contender",
    "Curves",
    "Estimate",
    "Judgement",
    "Race",
    "RaceRun",
    "Standing",
    "Study",
    "compare",
    "cost_histogram",
    "cost_text",
    "count_ratio",
    "option_owners",
    "own_margin",
    "share_text",
    "study",
    "studying",
    "tunables",
    "varied",
]  # fmt: skip
