"""What the pages of version 0.1.0 wrote, in tests/released, keeps working unchanged."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mals_app.files import read

RELEASED = Path(__file__).parents[1] / "released"


def printed(script):
    return subprocess.check_output([sys.executable, RELEASED / script], text=True)


def test_a_comparisons_script_runs():
    assert "below 6798 in" in printed("reproduce.py.txt")


def test_a_models_lines_run():
    explained = float(printed("model_lines.py.txt").split()[0])
    assert explained == pytest.approx(0.9995596, abs=1e-6)  # as that version printed


def test_a_saved_ktensor_is_the_model_of_the_npz():
    (tensor,) = read({"model.tns": (RELEASED / "model.tns").read_bytes()}).values()
    saved = np.load(RELEASED / "model.npz")
    expected = np.einsum("r,ir,jr,kr->ijk", *(saved[key] for key in ("weights", *"ABC")))
    np.testing.assert_allclose(tensor, expected)
