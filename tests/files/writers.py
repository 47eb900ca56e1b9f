"""A tensor as each kind of upload, written by the libraries that people write them with."""

import io
import tempfile
import zipfile
from pathlib import Path

import matio
import numpy as np
import pandas as pd
import pyttb
import rdata
import scipy.io
import tifffile
import xarray as xr
import xlwt


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def saved_to_path(name, write):
    with tempfile.TemporaryDirectory() as folder:
        write(str(Path(folder, name)))
        return {name: Path(folder, name).read_bytes()}


def mat(variables, **options):
    return {"a.mat": saved(lambda b: scipy.io.savemat(b, variables, **options))}


def zipped(files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)

    return {"a.zip": saved(write)}


def workbook(frames, name="a.xlsx", engine=None, **options):
    def write(buffer):
        with pd.ExcelWriter(buffer, engine=engine) as writer:
            for title, frame in frames.items():
                frame.to_excel(writer, sheet_name=title, **options)

    return {name: saved(write)}


def long_frame(tensor):
    i, j, k = np.indices(tensor.shape).reshape(3, -1)
    columns = {
        "sample": [f"s{n}" for n in i],
        "em": 300 + 2.5 * j,
        "ex": k,
        "signal": tensor.ravel(),
    }
    return pd.DataFrame(columns)


def slice_frames(tensor):
    rows, columns = 300 + 2.5 * np.arange(tensor.shape[1]), 240 + 5 * np.arange(tensor.shape[2])
    return {f"s{9 + n}": pd.DataFrame(matrix, rows, columns) for n, matrix in enumerate(tensor)}


def slice_files(tensor, encoding="utf-8", **options):
    frames = slice_frames(tensor)
    return {f"{n}.csv": frames[n].to_csv(**options).encode(encoding) for n in sorted(frames)}


def frostt(tensor):
    lines = (f"{i + 1} {j + 1} {k + 1} {float(v)!r}" for (i, j, k), v in np.ndenumerate(tensor))
    return {"a.tns": "\n".join(["# a comment", *lines]).encode()}


def netcdf(tensor, engine):
    return saved_to_path(
        "a.nc", lambda p: xr.DataArray(tensor, name="v").to_netcdf(p, engine=engine)
    )


def xls(frames):
    book = xlwt.Workbook()
    for name, frame in frames.items():
        sheet = book.add_sheet(name)
        for (row, column), value in np.ndenumerate(frame.reset_index().T.reset_index().T.values):
            if (row or column) and not pd.isna(value):
                sheet.write(row, column, float(value))
    return {"a.xls": saved(book.save)}


def toolbox(value):
    return saved_to_path("a.tns", lambda path: pyttb.export_data(value, path))


WRITERS = {
    "npy": lambda x: {"a.npy": saved(lambda b: np.save(b, np.asfortranarray(x)))},
    "npz": lambda x: {"a.npz": saved(lambda b: np.savez_compressed(b, X=x))},
    "mat v4": lambda x: mat({"X": x.reshape(len(x), -1, order="F"), "DimX": x.shape}, format="4"),
    "mat v5": lambda x: mat({"X": x}),
    "mat v7 struct": lambda x: mat({"set": {"note": "hi", "X": x}}, do_compression=True),
    "mat v7.3": lambda x: saved_to_path("a.mat", lambda p: matio.save_to_mat(p, {"X": x})),
    "netcdf 3": lambda x: netcdf(x, "scipy"),
    "netcdf 4": lambda x: netcdf(x, "h5netcdf"),
    "tensor": lambda x: toolbox(pyttb.tensor(x)),
    "sptensor": lambda x: toolbox(
        pyttb.sptensor(np.argwhere(np.ones(x.shape)), x.reshape(-1, 1), x.shape)
    ),
    "frostt": frostt,
    "long csv": lambda x: {"a.csv": long_frame(x).to_csv().encode()},
    "long tsv": lambda x: {"a.tsv": long_frame(x)[::-1].to_csv(sep="\t", index=False).encode()},
    "long xlsx": lambda x: workbook({"data": long_frame(x)}, index=False),
    "slices": slice_files,
    "slices zipped": lambda x: zipped(
        slice_files(x) | {"__MACOSX/._s9.csv": b"\0", "README": b"a"}
    ),
    "xls": lambda x: xls(slice_frames(x)),
    "ods": lambda x: workbook(slice_frames(x), "a.ods", "odf"),
    "parquet": lambda x: {"a.parquet": long_frame(x).to_parquet()},
    "tiff": lambda x: {"a.tif": saved(lambda b: tifffile.imwrite(b, x, photometric="minisblack"))},
    "rda": lambda x: saved_to_path(
        "a.rda", lambda p: rdata.write_rda(p, {"X": x}, compression="xz")
    ),
    "rds": lambda x: saved_to_path("a.rds", lambda p: rdata.write_rds(p, x)),
    "R data frame": lambda x: saved_to_path(
        "a.rds", lambda p: rdata.write_rds(p, long_frame(x).astype({"sample": object, "ex": "i4"}))
    ),
    "sheets": lambda x: workbook(dict(sorted(slice_frames(x).items()))),
}
