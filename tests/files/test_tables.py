"""Tables as people really save them."""

import numpy as np
import pandas as pd
import pytest

from mals_app.files import ColumnsUnclear, TableOptions, read
from mals_core import InputError
from tests.files.writers import long_frame, slice_files, slice_frames, workbook

TENSOR = (2000 * np.random.default_rng(0).standard_normal((3, 6, 5))).round(2)
LONG = long_frame(TENSOR)


def first(files, **options):
    return next(iter(read(files, TableOptions(**options)).values()))


def csv(frame, **options):
    return {"a.csv": frame.to_csv(index=False, **options).encode()}


def edited(files, edit):
    return {name: edit(data.decode()).encode() for name, data in files.items()}


DIALECTS = [
    {},
    {"sep": ";", "decimal": ","},
    {"sep": "\t", "decimal": ","},
    {"decimal": ","},
    {"sep": "|"},
    {"quoting": 1, "lineterminator": "\r\n"},
    {"float_format": "{:,.2f}".format},
    {"float_format": "%.6E", "lineterminator": "\r"},
]
EDITS = {
    "as it is": lambda text: text,
    "titles": lambda text: "Run 7, March\nOperator: AB\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n"),
    "a note below": lambda text: text + "\nExported by the instrument\n",
    "true minus signs": lambda text: text.replace("-", "−"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_every_dialect_gives_the_clean_result(dialect, edit):
    bare = slice_files(TENSOR, header=False, index=False, **dialect)
    for files in (csv(LONG, **dialect), slice_files(TENSOR, **dialect), bare):
        np.testing.assert_array_equal(first(edited(files, edit)), TENSOR)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_excels_encodings_keep_the_labels(encoding):
    text = LONG.replace({"s1": "Müller µ"}).to_csv(index=False)
    assert first({"a.csv": text.encode(encoding)})["sample"].values[0] == "Müller µ"


@pytest.mark.parametrize("labels", [(False, False), (True, False), (False, True), (True, True)])
@pytest.mark.parametrize("dialect", [{}, {"sep": " "}, {"sep": " ", "decimal": ","}])
def test_slices_with_or_without_labels(labels, dialect):
    array = first(
        slice_files(TENSOR, header=labels[0], index=labels[1], index_label="nm", **dialect)
    )
    np.testing.assert_array_equal(array, TENSOR)
    assert array["slice"].values.tolist() == ["s9", "s10", "s11"]
    assert (array["column"][0], array["row"][0]) == (
        240 if labels[0] else 1,
        300 if labels[1] else 1,
    )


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


def test_slices_are_matched_by_label_or_refused_by_name():
    frames = slice_frames(TENSOR)
    frames["s10"] = frames["s10"].iloc[::-1, [2, 0, 1, 4, 3]]
    frames["s11"] = frames["s11"].drop(index=305)
    expected = TENSOR.copy()
    expected[2, 2] = np.nan
    np.testing.assert_array_equal(first(workbook(frames)), expected)
    frames["s11"].index += 1
    with pytest.raises(InputError, match="s11 has other row labels than s9"):
        read(workbook(frames))


def test_a_slice_may_be_a_list_of_coordinates():
    files = {
        f"{n}.csv": part.drop(columns="sample").to_csv(index=False).encode()
        for n, part in LONG.groupby("sample")
    }
    np.testing.assert_array_equal(first(files), TENSOR)


@pytest.mark.parametrize(
    "frame",
    [
        LONG.sample(frac=1, random_state=0),
        LONG[["signal", "sample", "em", "ex"]].rename(columns={"signal": "w"}),
        LONG.assign(unit="a.u.", group=LONG["sample"] == "s0", age=LONG["sample"].str[1]),
        LONG.reset_index(names="row"),
        LONG.pivot(index=["sample", "em"], columns="ex", values="signal")
        .add_prefix("x")
        .reset_index(),
        LONG.pivot(index=["sample", "em"], columns="ex", values="signal").reset_index(),
    ],
)
def test_a_long_table_finds_its_columns(frame):
    np.testing.assert_array_equal(first(csv(frame)), TENSOR)


def test_few_distinct_values_are_not_taken_for_labels():
    ratings = (TENSOR > 0) * 1.0
    frame = long_frame(ratings).rename(columns={"signal": "w"})
    np.testing.assert_array_equal(first(csv(frame)), ratings)
    np.testing.assert_array_equal(first(csv(frame, header=False)), ratings)


def test_absent_is_missing_and_each_value_column_is_offered():
    found = read(csv(LONG.assign(error=LONG["signal"] / 10)[1:]))
    assert list(found) == ["signal", "error"]
    assert np.isnan(found["signal"].values[0, 0, 0])


def test_labels_stay_as_they_are_written():
    array = first(csv(LONG.replace({"s0": "007", "s1": "NA", "s2": "=1+1"})))
    assert set(array["sample"].values) == {"007", "NA", "=1+1"}


def test_an_ambiguous_mark_is_named_and_can_be_settled():
    whole = np.arange(990.0, 1080).reshape(TENSOR.shape)
    files = csv(
        long_frame(whole).assign(em=lambda f: (2 * f["em"]).astype(int)),
        sep="\t",
        float_format="{:,.0f}".format,
    )
    with pytest.raises(InputError, match="“1,000” could be 1000"):
        read(files)
    np.testing.assert_array_equal(first(files, decimal="."), whole)


def test_columns_can_be_chosen():
    with pytest.raises(ColumnsUnclear, match="Lines 2 and 92 have the same labels") as refusal:
        read(csv(pd.concat([LONG, LONG[:1].assign(signal=1.0)])))
    assert refusal.value.columns == list(LONG)
    assert first(csv(LONG), axes=("ex", "em", "sample")).shape == (5, 6, 3)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (edited(csv(LONG), lambda t: t.replace(str(TENSOR[0, 0, 2]), "<LOD")), "Line 4 has “<LOD”"),
        (csv(LONG.assign(signal=LONG["signal"].astype(str) + "%")), "Line 2 has “251.46%”"),
        (
            edited(slice_files(TENSOR), lambda t: t.replace(str(TENSOR[1, 2, 2]), "OVER")),
            "s10.csv: Line 4",
        ),
        (edited(csv(LONG), lambda t: t.replace(".", ",")), "decimal comma"),
        ({"a.csv": slice_files(TENSOR)["s9.csv"]}, "one matrix"),
        (workbook({"data": LONG.assign(signal="=1+1")}), "formulas have no saved results"),
    ],
)
def test_what_cannot_be_read_is_named(files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)
