"""Every cell is a value, a label or a note; where that is unclear, the user is asked."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mals_app.files import TableOptions, Unclear, read
from mals_core import InputError
from tests.files.test_tables import LONG, TENSOR, csv, edited, first
from tests.files.writers import long_frame, slice_files, slice_frames, workbook, zipped


def named(frame):
    return frame.set_axis([f"gene {chr(97 + n)}" for n in range(len(frame))])


def wide(tensor):
    return long_frame(tensor).pivot(index=["sample", "em"], columns="ex", values="signal")


def slices(edit, **options):
    def write(tensor, **dialect):
        frames = slice_frames(tensor).items()
        return {f"{n}.csv": edit(f).to_csv(**options, **dialect).encode() for n, f in frames}

    return write


LAYOUTS = {
    "long": lambda x, **d: csv(long_frame(x), **d),
    "value first": lambda x, **d: csv(long_frame(x).iloc[:, [3, 0, 1, 2]].add_prefix("c"), **d),
    "long, no header": lambda x, **d: csv(long_frame(x), header=False, **d),
    "wide": lambda x, **d: csv(wide(x).reset_index(), **d),
    "wide, named": lambda x, **d: csv(wide(x).add_prefix("x").reset_index(), **d),
    "numbered rows": slices(lambda f: f),
    "numbered rows, a corner": slices(lambda f: f, index_label="nm"),
    "named rows": slices(named),
    "named rows, a corner": slices(named, index_label="Gene"),
    "named both": slices(lambda f: named(f).add_prefix("t")),
    "column labels": slices(lambda f: f.add_prefix("t"), index=False),
    "no labels": slices(lambda f: f, index=False, header=False),
    "sheets": lambda x, **_: workbook({n: named(f) for n, f in slice_frames(x).items()}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=60)
@given(
    shape=st.tuples(*[st.integers(2, 6)] * 3),
    share=st.sampled_from([0, 0.1, 0.4, 0.8]),
    by_lines=st.booleans(),
    dialect=st.sampled_from([{}, {"sep": ";", "decimal": ","}, {"sep": "\t", "na_rep": "NA"}]),
    seed=st.integers(0, 10**6),
)
def test_any_blanks_come_back_exactly_or_are_refused(layout, shape, share, by_lines, dialect, seed):
    rng = np.random.default_rng(seed)
    tensor = rng.uniform(1, 99, shape).round(4)
    blank = rng.random(shape) < share
    for axis in (1, 2) if by_lines else ():
        blank |= (rng.random(shape) < share / 2).take([0], axis)
    # With no label, nothing shows that an outer line which is blank in every slice is one.
    if layout in ("no labels", "column labels"):
        blank[0, 0, 0] = blank[-1, -1, -1] = False
    tensor[blank] = np.nan
    try:
        array = first(LAYOUTS[layout](tensor, **dialect))
    except InputError as error:
        assert "This program failed" not in str(error)  # noqa: PT017
        assert share or min(shape) == 2, "a full table of some size is never unclear"
        return
    np.testing.assert_array_equal(array, tensor)


@pytest.mark.parametrize("corner", [None, "Gene"])
def test_rows_that_end_in_blanks_keep_their_values(corner):
    tensor = TENSOR.copy()
    tensor[:, 2:, -1] = tensor[1, :, -1] = tensor[0, -1] = np.nan
    np.testing.assert_array_equal(first(slices(named, index_label=corner)(tensor)), tensor)


def relabelled(column, labels):
    return csv(LONG.assign(**{column: LONG[column].replace(LONG[column].unique(), labels)}))


@pytest.mark.parametrize(
    "labels",
    [
        ["25/01/2021", "03/02/2021", "14/11/2021", "02/01/2022", "01/02/2022"],
        ["1/25/21", "2/3/21", "11/14/21", "1/2/22", "2/1/22"],
        ["January", "February", "May", "August", "December"],
        ["Dec 2020", "Jan 2021", "Apr 2021", "Aug 2021", "Jan 2022"],
        ["1.1", "1.2", "1.9", "1.10", "2.1"],
        [1999, 2000, 2001, 2002, 2003],
    ],
)
def test_labels_keep_their_type_and_are_in_their_order(labels):
    array = first(relabelled("ex", labels))
    assert list(map(repr, array["ex"].values.tolist())) == list(map(repr, labels))
    np.testing.assert_array_equal(array, TENSOR)


def with_line(line):
    return edited(csv(LONG), lambda text: text + line)


DECIMALS = long_frame(np.abs(TENSOR) / 1000).assign(em=lambda f: f["em"].astype(str))
QUESTIONS = {
    "day or month": (
        relabelled("ex", ["05/01/21", "04/02/21", "03/03/21", "02/04/21", "01/05/21"]),
        "the day or the month",
        {"dates": "day first"},
    ),
    "a stray word": (with_line("s0,blank,1,5\n"), "Line 92.*“blank”", {"last_line": -2}),
    "NaN as a label": (with_line("s0,NaN,1,5\n"), "Line 92.*“NaN”", {"last_line": 91}),
    "another case": (
        edited(csv(LONG), lambda text: text.replace("s0", "S0", 1)),
        "Line 2.*“S0”.*line 3.*“s0”",
        {"labels": "ignore case"},
    ),
    "a total that is none": (
        edited(slice_files(TENSOR), lambda text: text + "Total,1,2,3,4,5\n"),
        "Line 8, “Total 1 2 3 4 5”, has numbers that would be left out",
        {"last_line": -2},
    ),
    "numbers above bare slices": (
        edited(slice_files(TENSOR, header=False, index=False), lambda text: "6,5\n" + text),
        "Line 1, “6 5”, has numbers",
        {"first_line": 2},
    ),
    "cut in mid-line": (with_line("s3,300"), "cut off in the middle of line 92", {"last_line": 91}),
    "a stray file": (
        slice_files(TENSOR) | {"ph.csv": b"id,pH\ns9,7.1\ns10,6.5\n"},
        "ph.csv",
        {"leave_out": ("ph.csv",)},
    ),
}


@pytest.mark.parametrize(("files", "cause", "answer"), QUESTIONS.values(), ids=QUESTIONS)
def test_a_question_names_its_cause_and_is_settled_by_an_option(files, cause, answer):
    with pytest.raises(Unclear, match=f"{cause}.*TableOptions"):
        read(files)
    np.testing.assert_array_equal(first(files, **answer), TENSOR)


def test_a_table_cut_after_a_whole_number_is_a_question():
    files = {"a.csv": csv(LONG)["a.csv"][:-100].rpartition(b".")[0]}
    with pytest.raises(Unclear, match="cut off"):
        read(files)


def test_dotted_names_do_not_decide_the_decimal_mark():
    frame = DECIMALS.assign(signal=DECIMALS["signal"].map("{:.3f}".format).str.replace(".", ","))
    frame["signal"] = "1" + frame["signal"]
    with pytest.raises(Unclear, match="decimal"):
        read(csv(frame, sep=";"))
    assert first(csv(frame, sep=";"), decimal=",").max() < 20


def test_what_describes_a_label_is_a_note_and_a_group():
    frame = wide(TENSOR).add_prefix("x").reset_index()
    frame.insert(2, "region", frame["sample"].map({"s0": 7, "s1": 7, "s2": 9}))
    frame.insert(1, "year", 2020)
    array = first(edited(csv(frame), lambda text: "Run 7\n" + text))
    np.testing.assert_array_equal(array, TENSOR)
    assert array["region"].values.tolist() == ["7", "7", "9"]
    assert array.attrs["left_out"]["a.csv"] == [
        "Line 1: Run 7",
        "Column 2, “year”: it is the same in every line",
        "Column 4, “region”: it only describes “sample”",
    ]


def test_slices_beside_a_sample_sheet_come_first_and_every_file_is_accounted_for():
    found = read(zipped(slice_files(TENSOR) | {"design.csv": csv(LONG)["a.csv"], "a.pdf": b"%"}))
    assert list(found) == ["3 slices", "design.csv"]
    assert list(found["3 slices"].attrs["left_out"]) == ["a.pdf"]


def test_true_is_not_one_in_a_workbook():
    frame = long_frame(np.arange(8.0).reshape(2, 2, 2)).assign(sample=[False] * 4 + [True] * 4)
    frame.to_excel(file := io.BytesIO(), index=False)
    array = first({"a.xlsx": file.getvalue()})
    assert (array["sample"].values.tolist(), array.values.ravel().tolist()) == (
        ["FALSE", "TRUE"],
        [*range(8)],
    )


def test_headings_of_two_parts_are_two_ways():
    frame = pd.DataFrame(
        TENSOR.reshape(3, 30), list("abc"), [f"p{k}.{j}x" for j in range(6) for k in range(5)]
    )
    np.testing.assert_array_equal(first({"a.csv": frame.to_csv().encode()}), TENSOR)


def test_a_file_that_is_not_unicode_can_be_given_its_encoding():
    files = {"a.csv": LONG.replace({"s0": "Łódź"}).to_csv(index=False).encode("cp1250")}
    assert "Łódź" in read(files, TableOptions(encoding="cp1250"))["signal"]["sample"]


@pytest.mark.parametrize("mark", ["#NV", "#DIV/0!", "#Н/Д"])
def test_a_spreadsheets_error_is_missing_in_any_language(mark):
    files = csv(LONG.assign(signal=LONG["signal"][1:]), sep=";", decimal=",", na_rep=mark)
    assert np.isnan(first(files)).sum() == 1
