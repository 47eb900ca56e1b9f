"""The Model page's tab for a model that was saved before."""

import numpy as np
import streamlit as st

import mals_core as mc
from mals_core.limits import shape_text

from .. import reuse
from ..datasets import Dataset
from ..figures import loadings
from ..files.downloads.exports import workbook
from ..files.room import granted_by
from ..files.saved_models import open_model
from ..work.memory import MEMORY
from . import chart, downloads, widgets
from .admission import content_of
from .private import release
from .session import visitor


def draw(dataset: Dataset, model: mc.Model) -> None:
    guest, key = visitor(), f"saved model {visitor().models_opened}"
    label = "A saved model, to compare with this one and to score these samples"
    if file := st.file_uploader(label, key=key):
        guest.models_opened += 1
        try:
            with MEMORY.lending("Reading it") as lend, granted_by(lend):
                guest.saved_model = open_model(file.name, content_of(file))
        finally:
            release([file])
    if not (saved := guest.saved_model):
        return
    record = saved.record
    steps = "".join(f", {step}" for step in record["preprocessing"])
    widgets.plain(
        f"Rank {saved.model.rank} of {record['tensor']}, {shape_text(saved.model.shape)}{steps}"
    )
    reuse.check_axes(saved, dataset)
    pairs = reuse.matches(saved, model)
    both = {
        name: mc.Model(own.weights[order], tuple(factor[:, order] for factor in own.factors))
        for name, own, order in (
            ("this model", model, [a for a, _, _ in pairs]),
            ("saved", saved.model, [b for _, b, _ in pairs]),
        )
    }
    rows = [f"{a + 1}, saved {b + 1}<br>{congruence:.3f}" for a, b, congruence in pairs]
    chart.show(
        loadings.overlaid(both, dataset.axes, rows, saved.samples),
        "This model and the saved one",
        loadings.height(len(rows)),
    )
    st.caption("Each row is a pair of components, with the lowest congruence of their loadings.")

    scores, explained = reuse.scored(saved, dataset)
    samples = dataset.axes[saved.samples]
    st.markdown(
        f"With its loadings held fixed, a median {np.nanmedian(explained):.3%} of each sample "
        f"is explained, and at least {np.nanmin(explained):.3%}."
    )
    header = [samples.name, *(f"component {n + 1}" for n in range(saved.model.rank)), "explained"]
    body = zip(
        samples.labels.tolist(), scores.tolist(), np.nan_to_num(explained).tolist(), strict=True
    )
    table = [header, *([label, *own, share] for label, own, share in body)]
    downloads.button("Scores of these samples", lambda: workbook({"scores": table}), "scores.xlsx")
