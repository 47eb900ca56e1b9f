"""Every limit on input, and the error that reports one."""

import math
from collections.abc import Sequence

MAX_ENTRIES = 64_000_000
MAX_RANK = 100
WAYS = range(3, 7)
MAX_UPLOAD_BYTES = 512 * 2**20
MAX_RESULT_BYTES = 4 * 2**30
MAX_VISITOR_BYTES = 2**30  # the results of one run in the app, where a server is shared
# Costs are squares in the data's units, so the data must stay within a float's square root.
SMALLEST, LARGEST = 1e-140, 1e140


class InputError(ValueError):
    """Input that cannot be used. The message names the cause."""


def shape_text(shape: Sequence[int]) -> str:
    return "×".join(str(int(length)) for length in shape)


def check_entries(shape: Sequence[int]) -> None:
    entries = math.prod(int(length) for length in shape)
    if entries > MAX_ENTRIES:
        raise InputError(
            f"A {shape_text(shape)} array has {entries:,} entries; the limit is {MAX_ENTRIES:,}."
        )


def check_memory(needed: int, limit: int = MAX_RESULT_BYTES) -> None:
    if needed > limit:
        raise InputError(
            f"This run would need {needed / 2**30:,.1f} GB for its factors and histories; the "
            f"limit is {limit / 2**30:g} GB. Lower the trial count, the budget or the rank."
        )
