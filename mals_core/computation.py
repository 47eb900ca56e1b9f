"""Long computations are generators that yield now and then, and return their result.

A caller can so show progress, share a thread between several, or stop one, with no thread here.
"""

from collections.abc import Generator
from typing import Any

type Computation[T] = Generator[None, None, T]


def drain[T](steps: Generator[Any, None, T]) -> T:
    """Run a computation to its end and give its result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: T = end.value
        return result
