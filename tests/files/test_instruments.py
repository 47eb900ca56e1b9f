"""Each known instrument's export, written here in its form."""

import numpy as np
import pandas as pd
import pytest

from mals_app.files import read

SAMPLES, EM, EX = ["pond", "well"], [300, 302, 304, 306, 308], [240, 245, 250]
TENSOR = np.random.default_rng(0).uniform(1, 99, (2, 5, 3)).round(2)
LOG = "".join(f"\nscan {n}\nOperator Name  :\n[Excitation (nm)] , {n}.0000\n" for n in range(70))


def rows(frame, separator, **options):
    return frame.to_csv(sep=separator, **{"header": False} | options)


def cary(frames):
    scans = [(f"{name}_EX_{ex}.00", frame[ex]) for ex in EX for name, frame in frames.items()]
    lines = [[f"{name}," for name, _ in scans], ["Wavelength (nm),Intensity (a.u.)"] * len(scans)]
    lines += [[f"{em},{values[em]}" for _, values in scans] for em in EM]
    return "".join(",".join(line) + ",\n" for line in lines) + LOG


def cary_3d(name, frame):
    names = "".join(f",{name}_EX_{ex}.00" for ex in EX)
    return f"Wavelength (nm),Intensity (a.u.),Z Axis,\n{names}\n,1,2,3\n{rows(frame, ',')}{LOG}"


def edinburgh(name, frame):
    settings = {
        "Labels": [f"Ex {ex}nm" for ex in EX],
        "Type": ["Emission Scan"] * 3,
        "Start": EM[:3],
    }
    settings |= {"Fixed/Offset": EX, "Repeats": [1] * 3, "Detector": ["PMT"] * 3}
    return f"{name}\n\n{rows(pd.DataFrame(settings).T, ';')}\n{rows(frame, ';')}"


TAB = "\t"
# Each gives a sample's text, and says whether its rows are the excitation.
EXPORTS = {
    "Cary": (lambda name, frame: cary({name: frame}), False),
    "Cary 3D": (cary_3d, False),
    "Aqualog": (lambda _, f: f"Sample - Blank\t240\t245\t250\nnm\t\t\t\n{rows(f, TAB)}", False),
    "Aqualog x, y, z": (lambda _, f: f"EX\tEM\t\nnm\tnm\t\n\t\tZ\n{rows(f.unstack(), TAB)}", True),
    "Edinburgh": (edinburgh, False),
    "Hitachi": (
        lambda _, f: f"励起:\t240\t250\t5\t1\n\nﾃﾞｰﾀﾘｽﾄ\n{rows(f, TAB, header=True)}",
        False,
    ),
    "Shimadzu": (lambda _, f: f'"間隔:",2\n\n"RawData"\n{f.T.to_csv(index_label="波長")}', True),
    "Lumex": (
        lambda _, f: (
            "300 308 2\t; Emission(columns)\n240 250 5\t; Excitation(rows)\n"
            + rows(f, " ", index=False)
        ),
        False,
    ),
    "wavelengths in headings": (lambda _, f: f.add_prefix("Int(").add_suffix(")").to_csv(), False),
}
FRAMES = {name: pd.DataFrame(matrix, EM, EX) for name, matrix in zip(SAMPLES, TENSOR, strict=True)}


def assert_is_the_tensor(files, is_transposed=False):
    (array,) = read(files).values()
    array = array.transpose(*(array.dims[m] for m in ((0, 2, 1) if is_transposed else (0, 1, 2))))
    np.testing.assert_array_equal(array, TENSOR)
    assert [array[dim].values.tolist() for dim in array.dims] == [SAMPLES, EM, EX]
    return array


@pytest.mark.parametrize(("write", "is_transposed"), EXPORTS.values(), ids=EXPORTS)
def test_an_export_gives_its_spectra_and_wavelengths(write, is_transposed):
    files = {f"{name}.txt": write(name, frame).encode("cp932") for name, frame in FRAMES.items()}
    assert_is_the_tensor(files, is_transposed)


def test_a_cell_changers_samples_are_slices_and_the_log_is_kept():
    array = assert_is_the_tensor({"run.csv": cary(FRAMES).encode()})
    assert "Line 11: [Excitation (nm)] 0.0000" in array.attrs["left_out"]["run.csv"]


def test_absorbance_beside_the_spectra_is_listed():
    files = {f"{name}.dat": frame.to_csv(sep=TAB).encode() for name, frame in FRAMES.items()}
    array = assert_is_the_tensor(files | {"pondABS.dat": b"250\t0.1\n245\t0.2\n"})
    assert list(array.attrs["left_out"]) == ["pondABS.dat"]


def test_scans_one_under_another():
    files = {f"{n}.txt": rows(f.unstack().droplevel(0), TAB).encode() for n, f in FRAMES.items()}
    np.testing.assert_array_equal(*read(files).values(), TENSOR)


def test_a_file_for_each_scan():
    header = "PE FL  SPECTRUM  ASCII\n-1\n400 350\n#DATA\n"
    files = {
        f"{name}#{place:02}.sp": (header + rows(frame[ex], TAB)).encode()
        for name, frame in FRAMES.items()
        for place, ex in enumerate(EX, 1)
    }
    (array,) = read(files).values()
    np.testing.assert_array_equal(array, TENSOR.swapaxes(1, 2))
    assert array["slice"].values.tolist() == SAMPLES
