"""A user's own method: a function of one trial's plain matrices."""

import inspect
import traceback
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, make_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Array
from ..fitting.batch import Batch
from ..fitting.problem import Problem
from ..kernels.points import chosen
from ..limits import InputError
from ..options import option
from .base import Method

LARGEST_OPTION = 10**9


@dataclass(frozen=True)
class PlainMethod(Method):
    function: ClassVar[Callable[..., Sequence[Array]]]
    keywords: ClassVar[tuple[str, ...]]  # of the function, that are options
    honours_constraints = False
    is_batched = False

    def __call__(self, **options: Any) -> Self:
        """The method with other options."""
        return replace(self, **{_field(name): value for name, value in options.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self).function, asdict(self))

    def step(self, batch: Batch, number: int) -> Array:
        problem, before = batch.problem, batch.cost
        factors = problem.data_factors(batch.point)
        options = {name: getattr(self, _field(name)) for name in self.keywords}
        point = [np.empty_like(factor) for factor in batch.point]
        with np.errstate(all="ignore"):
            for trial, given in enumerate(zip(*factors, strict=True)):
                for factor, new in zip(
                    factors, self._stepped(problem, given, options), strict=True
                ):
                    factor[trial] = new
            for own, factor in zip(point, problem.own_point(factors), strict=True):
                own[...] = factor
            cost = problem.true_cost(point)
        is_finite = problem.data_cost(cost) < 1e280
        batch.point = chosen(is_finite, point, batch.point)
        batch.cost = np.where(is_finite, cost, before)
        batch.memory["recounted"] = batch.cost.copy()
        return np.where(is_finite, abs(before - batch.cost), np.nan)

    def _stepped(self, problem: Problem, factors: Sequence[Array], options: Any) -> list[Array]:
        function = type(self).function
        try:
            returned = function(problem.data_tensor, [f.copy() for f in factors], **options)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if f.filename == function.__code__.co_filename] or frames
            place = f"line {own[-1].lineno} of {Path(own[-1].filename).name}"
            raise InputError(
                f"{self.label} failed in {place}, “{own[-1].line}”: {type(error).__name__}: {error}"
            ) from error
        shapes = [factor.shape for factor in factors]
        if not isinstance(returned, list | tuple) or list(map(np.shape, returned)) != shapes:
            raise InputError(f"{self.label} must return a list of arrays of the shapes {shapes}.")
        if any(map(np.iscomplexobj, returned)):
            raise InputError(f"{self.label} returned complex numbers.")
        return list(returned)


def _field(keyword: str) -> str:
    """An option may be called `step`, as the class's own method is."""
    is_taken = keyword in {*dir(PlainMethod), "name", "label", "function", "keywords"}
    return keyword + "_" * is_taken


@cache
def _kind(function: Callable[..., Sequence[Array]]) -> type[PlainMethod]:
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) < 2:
        raise InputError("plain_method takes a function step(X, factors) that returns factors.")
    options = {}
    for name, entry in list(inspect.signature(function).parameters.items())[2:]:
        if entry.default is entry.empty:
            raise InputError(f"{function.__name__}: {name} needs a default.")
        if isinstance(entry.default, int | float):
            about = f"An option of {function.__name__}.", -LARGEST_OPTION, LARGEST_OPTION
            options[name] = _field(name), type(entry.default), option(entry.default, *about)
    words = function.__name__.strip("<_>").replace("_", " ")
    namespace = {
        "name": function.__name__,
        "label": words[:1].upper() + words[1:],
        "keywords": tuple(options),
        "function": staticmethod(function),
        "__doc__": inspect.getdoc(function) or "Your own method.",
    }
    return make_dataclass(
        function.__name__, options.values(), bases=(PlainMethod,), namespace=namespace, frozen=True
    )


def _rebuilt(function: Callable[..., Sequence[Array]], options: dict[str, Any]) -> PlainMethod:
    return _kind(function)(**options)


def plain_method(step: Callable[..., Sequence[Array]]) -> PlainMethod:
    """Make a method of `step(X, factors)`, which returns the factors after one iteration.

    It sees one trial: X is read-only, with NaN for a missing entry, and each factor is (n, rank),
    in the data's units. Numeric keyword defaults are its options. The cost is computed from what
    it returns, so it may rise; a step that is not finite ends the trial at its last good point.

    >>> from mals_core import fit, paper_tensor
    >>> @plain_method
    ... def shrink(X, factors, by=0.5):
    ...     return [by * factor for factor in factors]
    >>> fit(paper_tensor(), 3, method=shrink(by=0.0)).costs.round(9)
    array([12.])
    """
    return _kind(step)()
