"""A method of your own. Try it with: mals-explorer --methods examples/my_methods.py"""

import numpy as np

import mals_core as mc


@mc.plain_method
def relaxed_als(X, factors, relaxation=1.3):
    """ALS that moves each factor some way past its least-squares solution."""
    for mode, old in enumerate(factors):
        others = [factor for m, factor in enumerate(factors) if m != mode]
        design = others[0]
        for factor in others[1:]:
            design = (design[:, None] * factor).reshape(-1, old.shape[1])
        unfolded = np.moveaxis(X, mode, 0).reshape(len(old), -1)
        filled = np.where(np.isnan(unfolded), old @ design.T, unfolded)
        solved = np.linalg.lstsq(design, filled.T)[0].T
        factors[mode] = old + relaxation * (solved - old)
    return factors
