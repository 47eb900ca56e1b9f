"""TensorLy's and pyttb's tensors and models go wherever ours do."""

import numpy as np
import pytest
import pyttb
from tensorly.cp_tensor import CPTensor

import mals_core as mc
from tests import naive

TENSOR = naive.low_rank((4, 5, 3, 6), 2, noise=0.1)
MODEL = mc.decompose(TENSOR, 2)
SCALED = [2 * factor for factor in MODEL.factors]


@pytest.mark.parametrize("theirs", [pyttb.tensor(TENSOR), pyttb.tensor(TENSOR).to_sptensor()])
def test_a_tensor(theirs):
    np.testing.assert_allclose(
        mc.fit(theirs, 2, max_iter=5).costs, mc.fit(TENSOR, 2, max_iter=5).costs
    )
    assert mc.decompose(theirs, 2).cost == pytest.approx(MODEL.cost)
    np.testing.assert_array_equal(mc.Given(theirs).tensor(), TENSOR)


def test_a_vast_sparse_tensor_is_refused_before_it_is_filled():
    with pytest.raises(mc.InputError, match="limit"):
        mc.fit(pyttb.sptensor(shape=(9000, 9000, 9000)), 2)


@pytest.mark.parametrize(
    "theirs", [CPTensor((MODEL.weights / 16, SCALED)), pyttb.ktensor(SCALED, MODEL.weights / 16)]
)
def test_a_model(theirs):
    assert mc.factor_match(theirs, MODEL) == pytest.approx(1) == mc.factor_match(MODEL, theirs)
    assert mc.fit(TENSOR, 2, init=theirs, max_iter=0).costs[0] == pytest.approx(MODEL.cost)
    assert mc.core_consistency(TENSOR, theirs) == pytest.approx(mc.core_consistency(TENSOR, MODEL))
    assert mc.degeneracy(theirs) == pytest.approx(mc.degeneracy(MODEL))
    assert mc.slice_influence(TENSOR, theirs)[3].residual.sum() == pytest.approx(MODEL.cost)
    assert mc.line_search(TENSOR, theirs, theirs).cost == pytest.approx(MODEL.cost)
