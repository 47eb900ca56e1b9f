"""Which method is better?"""

from .comparison import Comparison, compare
from .metrics import METRICS
from .race import Contender, Race
from .race_run import RaceRun, Standing
from .statistics import Estimate, count_ratio
from .studies import Study, study, studying
from .summaries import FLOOR, Curves, cost_histogram
from .variation import option_owners, tunables
from .wording import cost_text, share_text

__all__ = [
    "FLOOR",
    "METRICS",
    "Comparison",
    "Contender",
    "Curves",
    "Estimate",
    "Race",
    "RaceRun",
    "Standing",
    "Study",
    "compare",
    "cost_histogram",
    "cost_text",
    "count_ratio",
    "option_owners",
    "share_text",
    "study",
    "studying",
    "tunables",
]  # fmt: skip
