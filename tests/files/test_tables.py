"""Tables as people really save them."""

import io

import numpy as np
import pandas as pd
import pytest

import mals_core as mc
from mals_app.files import TableOptions, Unclear, read
from mals_core import InputError
from tests.files.writers import long_frame, slice_files, slice_frames, workbook

TENSOR = (2000 * np.random.default_rng(0).standard_normal((3, 6, 5))).round(2)
LONG = long_frame(TENSOR)
WORDY = LONG.assign(em=[f"at {em:.1f} nm" for em in LONG["em"]])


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
        WORDY.pivot(index=["sample", "em"], columns="ex", values="signal").reset_index(),
        LONG.rename(columns={"signal": "w"}).assign(sd=lambda f: f["w"] ** 2, t=np.arange(90) ** 2),
        LONG.set_index(np.tile(np.arange(30), 3)).reset_index(names=""),
    ],
)
def test_a_long_table_finds_its_columns(frame):
    np.testing.assert_array_equal(first(csv(frame)), TENSOR)


@pytest.mark.parametrize("above", ["Range,250,400\n\n", "# Ann, lab, run, raw\n", "a,b,c,d\n\n"])
def test_lines_above_a_long_table_are_not_its_header(above):
    array = first(edited(csv(LONG), lambda text: above + text))
    assert array.dims == ("sample", "em", "ex")
    np.testing.assert_array_equal(array, TENSOR)


def test_merged_label_cells_hold_for_their_rows():
    LONG.set_index(["sample", "em", "ex"]).to_excel(file := io.BytesIO())
    np.testing.assert_array_equal(first({"a.xlsx": file.getvalue()}), TENSOR)


def test_ratings_by_numbered_judges():
    scores = np.random.default_rng(0).integers(1, 10, (8, 10, 6))
    scores[..., 2] = 1
    index = pd.MultiIndex.from_product([range(1, 9), range(1, 11)], names=["judge", "product"])
    frame = pd.DataFrame(scores.reshape(80, 6), index, list("abcdef")).reset_index()
    np.testing.assert_array_equal(first(csv(frame)), scores)


def test_records_of_text_and_no_value_are_kept():
    frame = WORDY.assign(ex="x" + LONG["ex"].astype(str), signal=LONG["signal"][30:])
    expected = np.concatenate([np.full((1, 6, 5), np.nan), TENSOR[1:]])
    np.testing.assert_array_equal(first(csv(frame, na_rep="NA")), expected)


def in_pairs(frame):
    lines = [[f"scan {ex}," for ex in frame], ["Wavelength,Intensity"] * frame.shape[1]]
    lines += [[f"{em},{value}" for value in row] for em, row in frame.iterrows()]
    return "\n".join(map(",".join, lines))


SLICE_STYLES = {
    "R's write.table": lambda f: f.to_csv(sep=" ", index_label=False, quoting=2),
    "printed": lambda f: f.to_string(),
    "numbered rows": lambda f: f.add_prefix("X").reset_index(names="em").to_csv(),
    "savetxt": lambda f: "# a b c d e\n" + f.to_csv(sep=" ", header=False, index=False),
    "a year above": lambda f: "2024\n" + f.to_csv(),
    "means below": lambda f: f.to_csv() + f.mean().to_frame("Mean").T.to_csv(header=False),
    "wavelengths before each scan": in_pairs,
}


@pytest.mark.parametrize("style", SLICE_STYLES.values(), ids=SLICE_STYLES)
def test_slices_as_programs_write_them(style):
    files = {f"{n}.txt": style(frame).encode() for n, frame in slice_frames(TENSOR).items()}
    np.testing.assert_array_equal(first(files | {"metadata.csv": b"id,pH\ns9,7\n"}), TENSOR)


def test_slices_as_lists_may_be_partial_and_have_errors():
    kept = np.add.outer(range(6), range(5)) > 2
    frame = LONG.assign(sd=LONG["signal"] ** 2)[np.tile(kept.ravel(), 3)]
    files = {f"{n}.csv": part.to_csv(index=False).encode() for n, part in frame.groupby("sample")}
    np.testing.assert_array_equal(first(files), np.where(kept, TENSOR, np.nan))


@pytest.mark.parametrize(
    "doses",
    [
        ["-10 mM", "-5 mM", "0.125 mM", "0.5 mM", "1.25 mM", "1.5 mM"],
        ["pH6", "pH7", "pH7.25", "pH7.5", "pH7.75", "pH10"],
        ["s1.1", "s1.2", "s1.9", "s1.10", "s1.11", "s2.1"],
    ],
)
def test_labels_are_ordered_as_quantities(doses):
    frame = LONG.assign(em=LONG["em"].replace(LONG["em"].unique(), doses))
    assert first(csv(frame))["em"].values.tolist() == doses


def test_true_and_false_are_named_as_values_and_passed_over_beside_them():
    with pytest.raises(mc.InputError, match=r"Line 2 has “(True|False)” where a number"):
        first(csv(LONG.assign(signal=LONG["signal"] > 0)))
    np.testing.assert_array_equal(first(csv(LONG.assign(ok=LONG["signal"] > 0))), TENSOR)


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
    with pytest.raises(Unclear, match="Lines 2 and 92 have the same labels") as refusal:
        read(csv(pd.concat([LONG, LONG[:1].assign(signal=1.0)])))
    assert refusal.value.option == "roles"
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


def test_three_decimals_before_an_exponent_are_no_group_of_digits():
    text = LONG.to_csv(sep=";", index=False, float_format="%.3e")
    np.testing.assert_allclose(first({"a.csv": text.encode()}), TENSOR, rtol=1e-3)
