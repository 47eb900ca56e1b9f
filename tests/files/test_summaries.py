"""Totals and means beside the data."""

import numpy as np
import pandas as pd
import pytest

from mals_app.files import Unclear, read
from tests.files.test_tables import LONG, TENSOR, csv, edited, first
from tests.files.writers import slice_files


@pytest.mark.parametrize("corner", [None, "gene", False])
def test_text_labels_a_line_of_units_and_totals(corner):
    files = {}
    for n, matrix in enumerate(TENSOR):
        frame = pd.DataFrame(matrix, list("abcdef"), list("vwxyz"))
        frame.loc["Total"] = frame.sum()
        files[f"{n}.csv"] = frame.to_csv(index_label=corner).encode()
    np.testing.assert_array_equal(first(files), TENSOR)
    with_units = edited(
        slice_files(TENSOR), lambda t: t.replace("\n", "\nnm,a.u.,a.u.,a.u.,a.u.,a.u.\n", 1)
    )
    np.testing.assert_array_equal(first(with_units), TENSOR)


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("names", [["Mean", "SD"], ["Total", "avg"], ["min", "mean", "max"]])
def test_several_summaries_are_left_out_if_they_are_such(names, is_transposed):
    def files(shift):
        written = {}
        for n, matrix in enumerate(TENSOR):
            frame = pd.DataFrame(matrix, list("abcdef"), list("vwxyz"))
            kinds = {"SD": "std", "Total": "sum", "avg": "mean"}
            summaries = frame.agg([kinds.get(name, name.lower()) for name in names]) + shift
            frame = pd.concat([frame, summaries.set_axis(names)])
            written[f"{n}.csv"] = (frame.T if is_transposed else frame).to_csv().encode()
        return written

    np.testing.assert_array_equal(first(files(0)), TENSOR.mT if is_transposed else TENSOR)
    with pytest.raises(Unclear, match=f"{names[0]}.* has numbers that would be left out"):
        read(files(500))


def test_a_total_below_a_long_table_is_no_record():
    total = f"Total,{LONG['em'].sum()},{LONG['ex'].sum()},{TENSOR.sum()}\n"
    np.testing.assert_array_equal(first(edited(csv(LONG), lambda text: text + total)), TENSOR)


def test_a_first_column_of_totals_is_left_out_only_if_it_is_one():
    def files(shift):
        frames = (pd.DataFrame(matrix, list("abcdef"), list("vwxyz")) for matrix in TENSOR)
        totalled = (f.assign(Total=f.sum(axis=1) + shift)[["Total", *f]] for f in frames)
        return {f"{n}.csv": frame.to_csv().encode() for n, frame in enumerate(totalled)}

    np.testing.assert_array_equal(first(files(0)), TENSOR)
    np.testing.assert_array_equal(first(files(5000))[..., 1:], TENSOR)
