"""What the pages of version 0.1.0 wrote, in tests/released, keeps working unchanged."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mals_app.files import read
from mals_app.files.saved_models import open_model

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


@pytest.mark.parametrize("name", ["model.npz", "model.mat", "model.tns", "model.xlsx"])
def test_a_model_in_format_1_opens_whole(name):
    saved, plain = open_model(name, (RELEASED / name).read_bytes()), np.load(RELEASED / "model.npz")
    record = json.loads(plain["record"].item())
    assert saved.record == record | {"cost": pytest.approx(record["cost"], rel=1e-14, abs=0)}
    assert [axis.name for axis in saved.axes] == plain["axis_names"].tolist()
    np.testing.assert_allclose(saved.model.weights, plain["weights"], rtol=1e-14)
    for letter, axis, factor in zip("ABC", saved.axes, saved.model.factors, strict=True):
        np.testing.assert_allclose(factor, plain[letter], rtol=1e-14)
        assert axis.labels.tolist() == pytest.approx(plain[f"labels_{letter}"].tolist(), rel=1e-14)
