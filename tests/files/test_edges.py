"""Tables whose edges, order or marks invite a wrong reading."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from mals_app.files import Unclear
from mals_core import InputError
from tests.files.test_tables import first
from tests.files.writers import workbook

RNG = np.random.default_rng(0)


def table(header, rows):
    return {"a.csv": "".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows]).encode()}


def slices(cell, names=("a", "b", "c")):
    def rows(n):
        return [[r, *(cell(n, r, c) or RNG.random() for c in ("Cu", "Zn", "Pb"))] for r in "ABCDE"]

    return {f"{name}.csv": table("site,Cu,Zn,Pb", rows(n))["a.csv"] for n, name in enumerate(names)}


@pytest.mark.parametrize("beside", ["1.250,5", "950"])
def test_a_point_that_may_group_digits_is_asked_about(beside):
    own = "1.250\t9" if "," in beside else "1.250\t900"
    files = {
        f"{name}.txt": f"e\t240\t250\n300\t{line}\n310\t3\t4\n320\t1\t5\n".encode()
        for name, line in (("a", f"{beside}\t2"), ("b", own))
    }
    with pytest.raises(Unclear, match=r"b\.txt: “1\.250” could be 1250"):
        first(files)
    assert first(files, decimal=",").values[1, 0, 0] == 1250


def long(word, sample):
    labels = product("abc", "xy", "pq")
    return table("s,t,u,v", [[*row, word if row[0] == sample else RNG.random()] for row in labels])


@pytest.mark.parametrize(
    ("files", "word", "shape", "gaps"),
    [
        (long("OVRFLW", "a"), "OVRFLW", (3, 2, 2), 4),
        (long("<LOD", "c"), "<LOD", (3, 2, 2), 4),
        (slices(lambda n, r, c: (n, r) == (1, "A") and "<0.01"), "<0.01", (3, 5, 3), 3),
        (slices(lambda n, r, c: r == "E" and "n.d."), "n.d.", (3, 5, 3), 9),
        (slices(lambda n, r, c: c == "Pb" and "<0.01"), "<0.01", (3, 5, 3), 15),
    ],
)
def test_readings_out_of_range_at_an_edge_are_asked_about(files, word, shape, gaps):
    with pytest.raises(Unclear, match=f"“{re.escape(word)}” where a number should be"):
        first(files)
    array = first(files, missing=(word,))
    assert (array.shape, int(array.isnull().sum())) == (shape, gaps)


def test_a_column_of_the_values_series_is_kept_though_it_follows_a_label():
    rows = [[a, b, 100, *RNG.random(2), int(a == "b")] for a, b in product("abcd", "xyz")]
    assert first(table("site,season,day0,day1,day2,day3", rows)).shape == (4, 3, 4)


def test_counts_before_a_label_are_the_values():
    rows = [[a, b, RNG.poisson(40), c] for a, b, c in product("abcdef", "xyz", (2019, 2020, 2021))]
    array = first(table("site,species,n,year", rows))
    assert array.dims == ("site", "species", "year")
    assert array.values.ravel().tolist() == [row[2] for row in rows]


@pytest.mark.parametrize("value", ["1.5%", "$12.50", "3 mg"])
def test_a_table_whose_only_numbers_have_units_is_refused_with_one(value):
    rows = [[*row, value] for row in product("abc", "xy", "pq")]
    with pytest.raises(InputError, match=re.escape(f"Line 2 has “{value}”: write values without")):
        first(table("s,t,u,v", rows))


def test_values_that_are_all_text_are_named():
    rows = [[*row, f"{n}.5%"] for n, row in enumerate(product("abc", "xy", (1, 2)))]
    with pytest.raises(Unclear, match=r"“0\.5%” where a number should be"):
        first(table("s,t,u,v", rows))


@pytest.mark.parametrize(
    "names",
    [
        ("Jan", "Feb", "Mar"),
        ("15-12-2019", "30-01-2020", "02-02-2020"),
        ("Q4 2019", "Q1 2020", "Q2 2020"),
        ("11 AM", "12 PM", "1 PM"),
        ("11-2023", "12-2023", "01-2024"),
        ("11.2023", "12.2023", "1.2024"),
        ("30.01.", "02.02.", "01.03."),
        ("Mon", "Tue", "Thursday"),
        ("eem_13.12.2023", "eem_02.01.2024", "eem_15.01.2024", "raw_14.12.2023"),
    ],
)
def test_files_sheets_and_labels_that_are_times_come_in_time(names):
    sheets = {name: pd.DataFrame(RNG.random((4, 3)), list("abcd"), list("xyz")) for name in names}
    rows = [[*row, RNG.random()] for row in product(names[::-1], "xy", "pq")]
    for files in slices(lambda *_: "", names), workbook(sheets), table("when,t,u,v", rows):
        array = first(files)
        assert tuple(array[array.dims[0]].values) == names


@pytest.mark.parametrize("names", [None, ["day", "assay"]])
@pytest.mark.parametrize("levels", [([1.5, 2.5], list("xyz")), ([250, 260], [300, 310, 320])])
def test_two_header_lines_are_two_ways(names, levels):
    tensor, rows = RNG.random((5, 2, 3)), pd.Index(list("abcde"), name=names and "sample")
    tensor[1, 1] = np.nan
    frame = pd.DataFrame(
        tensor.reshape(5, 6), rows, pd.MultiIndex.from_product(levels, names=names)
    )
    for files in {"a.csv": frame.to_csv().encode()}, workbook({"a": frame}):
        array = first(files)
        np.testing.assert_allclose(array, tensor)
        assert [array[dim].values.tolist() for dim in array.dims] == [list("abcde"), *levels]
