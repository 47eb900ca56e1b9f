"""Which method is better?"""

from .arenas import EVERY_METHOD, Arena, Heat, arena, contesting
from .comparison import Comparison, compare
from .metrics import METRICS, Judgement
from .race import Contender, Race
from .race_run import RaceRun, Standing
from .statistics import SIGNIFICANCE, Estimate, count_ratio
from .studies import Cell, Study, study, studying
from .success import own_margin
from .summaries import FLOOR, Curves, cost_histogram
from .tasks import Assistant
from .tuner import GOALS, Tuned, autotune, tuning, tuning_bytes
from .variation import option_owners, tunables, varied
from .wording import cost_text, listed, option_text, options_text, share_text

__all__ = [
    "EVERY_METHOD",
    "FLOOR",
    "GOALS",
    "METRICS",
    "SIGNIFICANCE",
    "Arena",
    "Assistant",
    "Cell",
    "Comparison",
    "Contender",
    "Curves",
    "Estimate",
    "Heat",
    "Judgement",
    "Race",
    "RaceRun",
    "Standing",
    "Study",
    "Tuned",
    "arena",
    "autotune",
    "compare",
    "contesting",
    "cost_histogram",
    "cost_text",
    "count_ratio",
    "listed",
    "option_owners",
    "option_text",
    "options_text",
    "own_margin",
    "share_text",
    "study",
    "studying",
    "tunables",
    "tuning",
    "tuning_bytes",
    "varied",
]  # fmt: skip
