import ast
import sys
from pathlib import Path

import numpy as np
import pytest

import mals_core as mc

GOOD = np.arange(24.0).reshape(2, 3, 4)


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        (np.zeros((2, 3, 4)), "all zeros"),
        (np.where(GOOD > 3, np.nan, 0), "all zeros"),
        (np.full((2, 3, 4), np.nan), "missing"),
        (np.where(GOOD == 17, -np.inf, GOOD), r"Inf.*\(1, 1, 1\)"),
        (GOOD + 1j, "complex"),
        (np.ones((3, 3)), "matrix"),
        (np.ones((2,) * 7), "3 to 6 axes.*has 7"),
        (np.ones((2, 0, 4)), "empty axis"),
        (GOOD.astype(str), "text"),
        ([[[1, 2], [3]]], "regular"),
        (GOOD * 1e200, "unit"),
        (GOOD * 1e-200, "unit"),
        (np.broadcast_to(1.0, (1000, 1000, 1000)), "limit is 64,000,000"),
    ],
)
@pytest.mark.parametrize("function", [mc.fit, mc.decompose, mc.replay])
def test_a_bad_tensor_is_refused_by_its_cause(function, tensor, cause):
    with pytest.raises(mc.InputError, match=cause):
        function(tensor, 2)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rank": 0}, "rank"),
        ({"rank": 101}, "rank"),
        ({"rank": 2.5}, "whole number"),
        ({"trials": 0}, "trials"),
        ({"trials": [-1]}, "trials"),
        ({"trials": 10**12}, "GB"),
        ({"trials": 10_000, "max_iter": 10**6}, "GB"),
        ({"nonnegative": (True, False)}, "2 entries, but the tensor has 3"),
        ({"unimodal": (0, 1, 2)}, "True, False, or one of them"),
        ({"seed": -1}, "seed"),
        ({"tol": np.nan}, "tol"),
        ({"method": "newton"}, "'mals'"),
        ({"start": "zeros"}, "start"),
        ({"init": [np.ones((2, 2))] * 3}, "rows"),
        ({"init": [np.ones((n, 3)) for n in GOOD.shape]}, "rank is 2"),
        ({"init": [np.full((n, 2), np.nan) for n in GOOD.shape]}, "NaN"),
        ({"init": [np.ones((2, n, 2)) for n in GOOD.shape], "trials": 3}, "2 starts"),
    ],
)
def test_a_bad_setting_is_refused_by_its_cause(settings, cause):
    with pytest.raises(mc.InputError, match=cause):
        mc.fit(GOOD, **{"rank": 2} | settings)


@pytest.mark.parametrize("options", [{"radius": 0}, {"direction": "up"}, {"patience": 1.5}])
def test_bad_options_are_refused(options):
    with pytest.raises(mc.InputError, match=next(iter(options))):
        mc.Search(**options)


def test_a_masked_entry_is_missing():
    masked = mc.fit(np.ma.masked_equal(GOOD, 5), 1)
    np.testing.assert_array_equal(masked.costs, mc.fit(np.where(GOOD == 5, np.nan, GOOD), 1).costs)


def test_the_core_imports_only_numpy_and_the_standard_library():
    imported = set()
    for path in Path(mc.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize(
    "call",
    [
        lambda x: mc.fit(x, 3, trials=[1, 1]),
        lambda x: mc.fit(1e-100 * x, 3, start="unscaled"),
        lambda x: mc.scan_ranks(x, 4),
        lambda x: mc.scan_ranks(x, seed=-1),
        lambda x: mc.Race(data=x),
        lambda x: mc.Contender("lm"),
        lambda x: mc.study(mc.Race(), {"rank": 2}),
        lambda x: mc.factor_match(mc.PaperTensor().truth(), mc.RandomTensor().truth()),
        lambda x: mc.slice_influence(x, mc.RandomTensor().truth()),
    ],
)
def test_a_mistaken_call_is_explained(call):
    with pytest.raises(mc.InputError):
        call(mc.paper_tensor())
