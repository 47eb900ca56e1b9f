import gzip
import io
import re
import subprocess
import sys

import h5netcdf
import h5py
import numpy as np
import openpyxl
import pytest
import pyttb
import rdata
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mals_app.files import read
from mals_core import InputError, limits
from tests.files.writers import WRITERS, mat, saved, saved_to_path, toolbox, zipped

TENSOR = np.random.default_rng(0).standard_normal((3, 6, 5))
CAUSES = (
    "cut short, damaged|cut off|is empty|neither text|where a number should be|no label|no numbers|"
    "same labels|labels than|cannot be matched|among labels|only in case|left out|more cells|"
    "promises|declares|has no place|coordinates and a value|no array of three|no numeric variable|"
    "one matrix|the limit|could be|holds no data|no saved results|pickled|empty axis|complex"
)
every_format = pytest.mark.parametrize("kind", WRITERS)


def first(files):
    return next(iter(read(files).values()))


@every_format
@settings(max_examples=12)
@given(
    arrays(
        float, st.tuples(*[st.integers(2, 5)] * 3), elements=st.floats(-(2**40), 2**40, width=32)
    )
)
def test_a_round_trip_changes_nothing(kind, tensor):
    np.testing.assert_allclose(first(WRITERS[kind](tensor)), tensor, rtol=1e-15)


@every_format
def test_missing_entries_survive(kind):
    tensor = np.where(TENSOR > 0.7, np.nan, TENSOR)
    tensor[:, :, -1] = tensor[:, -1] = np.nan
    np.testing.assert_allclose(first(WRITERS[kind](tensor)), tensor, rtol=1e-15)


@every_format
@pytest.mark.filterwarnings("ignore")
@settings(max_examples=25)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_by_its_cause(kind, data):
    files = WRITERS[kind](TENSOR)
    name = min(files)
    content = bytearray(files[name])
    places = st.integers(0, 10**5).map(lambda place: place % len(content))
    for place, byte in data.draw(st.dictionaries(places, st.integers(0, 255), max_size=4)).items():
        content[place] = byte
    files[name] = bytes(content[: data.draw(st.none() | places)])
    try:
        outcome = all(array.ndim >= 3 for array in read(files).values())
    except InputError as error:
        outcome = bool(re.search(CAUSES, str(error)))
    assert outcome


def test_a_damaged_heap_cannot_hang_the_reader(monkeypatch):
    monkeypatch.setattr("mals_app.files.formats.hdf5.SECONDS", 3)
    good = WRITERS["netcdf 4"](TENSOR)["a.nc"]
    objects = good.index(b"GCOL") + 16
    with pytest.raises(InputError, match="damaged"):
        read({"a.nc": good[:objects] + bytes(16) + good[objects + 16 :]})


def test_no_type_code_in_a_mat_file_can_crash_the_reader():
    good = WRITERS["mat v5"](TENSOR)["a.mat"]
    tag = good.index(TENSOR[0, 0, 0].tobytes()) - 8
    for code in (0, 8, 14, 19, 200):
        with pytest.raises(InputError, match="damaged"):
            read({"a.mat": good[:tag] + bytes([code]) + good[tag + 1 :]})


def test_matlab_axes_match_by_length_and_blanks_come_last():
    fields = {
        "XBlank": 0 * TENSOR,
        "X": TENSOR,
        "Em": np.arange(300.0, 306),
        "filelist": np.array(["a", "b", "c"], dtype=object),
        "y": np.arange(5.0),
    }
    found = read(mat({"DS": fields, "DimX": [9, 9, 9]}))
    assert list(found) == ["DS.X", "DS.XBlank"]
    assert found["DS.X"].dims == ("filelist", "Em", "mode 3")
    assert found["DS.X"].filelist.values.tolist() == ["a", "b", "c"]


def test_axes_of_equal_length_get_no_guessed_labels():
    array = first(mat({"X": np.ones((2, 6, 6)), "EmAx": np.arange(300.0, 306)}))
    assert array.dims == ("mode 1", "mode 2", "mode 3")


def test_matlab_cells_and_toolbox_structs():
    cells = np.empty(3, dtype=object)
    cells[:] = list(TENSOR)
    np.testing.assert_array_equal(first(mat({"slices": cells})), TENSOR)
    sparse = {"subs": [[1, 1, 1], [2, 3, 2]], "vals": [[4.0], [5.0]], "size": [2, 3, 2]}
    assert first(mat({"S": sparse})).values[1, 2, 1] == 5


def test_a_ktensor_is_expanded():
    factors = [np.random.default_rng(n).random((n, 2)) for n in (3, 4, 5)]
    model = pyttb.ktensor(factors, np.array([2.0, 3.0]))
    np.testing.assert_allclose(first(toolbox(model)), model.full().data)


def test_coordinates_may_start_at_zero_and_come_gzipped():
    array = first({"a.tns.gz": gzip.compress(b"0 0 0 1.5\n1 2 1 4\n")})
    assert (array.shape, array.values[1, 2, 1], array.values[1, 1, 1]) == ((2, 3, 2), 4, 0)


def test_netcdf_groups_fill_values_and_labels():
    cube = xr.DataArray(
        TENSOR, {"site": list("abc"), "depth": np.arange(6) * 5.0}, ("site", "depth", "t")
    )
    cube[0, 0, 0] = np.nan
    options = {"group": "g", "engine": "h5netcdf", "encoding": {"v": {"_FillValue": -999.0}}}
    found = read(saved_to_path("a.nc", lambda p: cube.to_dataset(name="v").to_netcdf(p, **options)))
    np.testing.assert_array_equal(found["g/v"], cube)
    assert found["g/v"].site.values.tolist() == list("abc")


def npy(array):
    return {"a.npy": saved(lambda buffer: np.save(buffer, array))}


def npy_header(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return {"a.npy": saved(lambda buffer: np.lib.format.write_array_header_1_0(buffer, header))}


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    return {"a.xlsx": saved(book.save)}


def hdf5(**dataset):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("v", **dataset)
    return {"a.nc": buffer.getvalue()}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (npy(np.array([[[{}]]])), "pickled"),
        (npy(TENSOR + 1j), "complex"),
        (npy(TENSOR.astype(str)), "text"),
        (npy(TENSOR[0]), "one matrix"),
        (npy(TENSOR[:0]), "empty axis"),
        (npy_header((1000, 1000, 1000)), "limit is 64,000,000"),
        (hdf5(shape=(1000, 1000, 1000), dtype="f8"), "limit is 64,000,000"),
        (hdf5(shape=(2, 2, 2), dtype="u1", external=[("other.bin", 0, 8)]), "other files"),
        ({"a.tns": b"9000 9000 9000 1\n"}, "limit is 64,000,000"),
        ({"a.tns": b"tensor\n3\n2 2 2\n1\n2\n"}, "promises 8 numbers, but 2"),
        ({"a.mat": b"not a MATLAB file" * 20}, "not the kind"),
        ({"a.xls": bytes(range(256))}, "not the kind"),
        ({"a.bin": bytes(range(256))}, "neither text"),
        ({"a.tns": b"sptensor indices-start-at-one\n3\n2 2 2\n1\n0 1 1 5\n"}, "no place"),
        (far_cell(), "limit is 64,000,000"),
        ({"a.csv": b""}, "empty"),
    ],
)
def test_a_wrong_file_gets_its_name_and_cause(files, cause):
    with pytest.raises(InputError, match=f"^{next(iter(files))}: .*{cause}"):
        read(files)


@pytest.mark.parametrize(
    "files",
    [zipped({"a.csv": b"0" * 10**6}), mat({"X": np.zeros((50, 50, 50))}, do_compression=True)],
)
def test_the_size_limit_holds_after_unpacking(monkeypatch, files):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", 10**5)
    with pytest.raises(InputError, match="Unpacked"):
        read(files)


def test_importing_the_readers_loads_no_parser_and_no_streamlit():
    heavy = "{'streamlit', 'scipy', 'pandas', 'xarray', 'h5py', 'openpyxl'}"
    code = f"import sys, mals_app.files; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "variables",
    [
        {"X": TENSOR, "lambda": np.arange(6.0), "u": np.arange(5.0)},
        {"data": TENSOR, "label": np.array(["a", "b"], object), "axisscale": np.arange(4.0)},
        {"s10": TENSOR[2], "s2": TENSOR[0], "s3": TENSOR[1]},
        {"S": np.array([(matrix, "name") for matrix in TENSOR], [("eem", "O"), ("name", "O")])},
    ],
)
def test_slices_and_plain_vectors_in_a_mat_file(variables):
    np.testing.assert_array_equal(first(mat(variables)), TENSOR)


@pytest.mark.parametrize(
    ("dtype", "invalid", "about"),
    [
        ("int16", -32767, {}),
        ("int16", -32767, {"scale_factor": 0.5}),
        ("uint32", 2**32 - 1, {}),
        ("int64", -(2**63) + 2, {}),
        ("float32", 101, {"valid_range": np.float32([0, 100])}),
        ("int16", 9, {"valid_max": np.int16(8), "scale_factor": 0.5}),
    ],
)
def test_netcdf_follows_the_cf_rules_for_missing_data(dtype, invalid, about):
    def write(path):
        with h5netcdf.File(path, "w") as file:
            file.dimensions = dict(zip("ijk", TENSOR.shape, strict=True))
            stored = np.where(TENSOR > 1, np.array(invalid, dtype), np.array(7, dtype))
            file.create_variable("v", tuple("ijk"), data=stored).attrs.update(about)

    expected = np.where(TENSOR > 1, np.nan, 7 * about.get("scale_factor", 1))
    np.testing.assert_array_equal(first(saved_to_path("a.nc", write)), expected)


def test_a_list_of_spectra_from_r():
    em, ex = 300.0 + np.arange(6), 240.0 + np.arange(5)
    eems = [
        {"sample": name, "x": x, "em": em, "ex": ex} for name, x in zip("cab", TENSOR, strict=True)
    ]
    array = first(saved_to_path("a.RData", lambda path: rdata.write_rda(path, {"eems": eems})))
    np.testing.assert_array_equal(array, TENSOR)
    assert [array[dim].values[0] for dim in array.dims] == ["c", 300, 240]


def test_our_own_fault_is_logged_and_not_called_damage(monkeypatch, caplog):
    monkeypatch.setattr("mals_app.files.formats.matlab._search", lambda *_: [][0])
    with pytest.raises(InputError, match=r"This program failed on it \(IndexError\)"):
        read(mat({"X": TENSOR}))
    assert "list index out of range" in caplog.text
