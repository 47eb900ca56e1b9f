"""Tables with two header lines."""

import re

import pandas as pd
import pytest
import xarray as xr

import mals_core as mc
from mals_app.files import Unclear
from tests.files.test_tables import LONG, TENSOR, first


@pytest.mark.parametrize("above", ["", "Run 7\n\n", "Site,north\nDay,3\n"])
@pytest.mark.parametrize("is_whole", [True, False])
def test_two_header_lines_give_two_named_ways(above, is_whole):
    kept = LONG if is_whole else LONG[(LONG["em"] > LONG["em"].min()) | (LONG["ex"] > 1)]
    text = kept.pivot(index="sample", columns=["em", "ex"], values="signal").to_csv()
    array = first({"a.csv": (above + text.replace("\n", "\n\n", 1)).encode()})
    expected = kept.set_index(["sample", "em", "ex"])["signal"].to_xarray()
    xr.testing.assert_allclose(array, expected)
    assert len(array.attrs["left_out"].get("a.csv", [])) == len([*filter(None, above.split("\n"))])


@pytest.mark.parametrize("gap", ["", "NaN"])
def test_a_lost_label_does_not_make_data_of_the_others(gap):
    slices = (pd.DataFrame(m, range(300, 360, 10), range(250, 275, 5)).to_csv() for m in TENSOR)
    files = {
        f"{n}.csv": text.replace(",255,", f",{gap},").encode() for n, text in enumerate(slices)
    }
    with pytest.raises(mc.InputError, match=r"Line 1, in column 3, has (no label|“NaN”)"):
        first(files)


def two_headers(lower, upper="a,a,a,b,b,b,c,c,c"):
    rows = (f"s{n}," + ",".join(f"{n}.{k}5" for k in range(9)) for n in range(4))
    return {"a.csv": "\n".join([f",{upper}", f",{lower}", *rows, ""]).encode()}


@pytest.mark.parametrize("same", ["300.0", "3.0e2"])
def test_one_number_in_two_spellings_is_one_label_under_two_headers(same):
    array = first(two_headers(f"300,310,320,{same},310,320,300,310,320"))
    xr.testing.assert_equal(array, first(two_headers("300,310,320," * 2 + "300,310,320")))


@pytest.mark.parametrize(
    ("lower", "cause"),
    [
        ("300,310,320,n/a,310,320,300,310,320", "“b / n/a” has “n/a” among labels that are"),
        ("300,310,320,300,,320,300,310,320", "“b / ” has no label"),
        ("300,310,320,300,300.0,320,300,310,320", "“b / 300.0” repeats"),
        ("x,y,z,x,Y,z,x,y,z", "“b / Y” has “Y”: they differ only in case"),
    ],
)
def test_an_odd_label_under_two_headers_is_named_and_adds_no_slice(lower, cause):
    with pytest.raises(Unclear, match=cause):
        first(two_headers(lower))


def test_a_lost_label_at_the_edge_of_a_table_with_two_headers_is_named():
    lower = "x,y,z," * 2 + "x,y,z"
    with pytest.raises(Unclear, match="“ / x” has no label"):
        first(two_headers(lower, ",a,a,b,b,b,c,c,c"))
    with pytest.raises(Unclear, match=r"Line 3, .* has no label"):
        first({"a.csv": re.sub(rb"s\d", b"", two_headers(lower)["a.csv"])})
