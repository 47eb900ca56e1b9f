"""The settings that every page shares."""

import math
from dataclasses import fields
from typing import Any

import streamlit as st

import mals_core as mc
from mals_core.limits import MAX_RANK, shape_text

from ..datasets import Dataset
from ..text.dials import LARGEST_BUDGET
from ..text.escaping import for_markdown
from . import uploads
from .links import linked
from .session import Setup, change, visitor
from .tensor_picker import pick_source, prepare
from .widgets import number, options_form

MOST_TRIALS, LARGEST_SEED = 10_000, 10**9
_NAMES = {"ALS": "als", "MALS": "als"} | {kind.label: name for name, kind in mc.METHODS.items()}


def affordable_trials(dataset: Dataset) -> int:
    """A trial count whose first run takes seconds."""
    has_missing = isinstance(dataset.data, mc.Given) and dataset.overview.missing > 0
    work = (math.prod(dataset.shape) + 60 * sum(dataset.shape)) * (4 if has_missing else 1)
    return next((count for count in (1000, 200, 50, 20, 10, 5) if count * work < 8e6), 2)


def draw() -> Setup:
    """Raises InputError if there is no tensor to work on, but only once every widget is drawn."""
    # Noted first, since Streamlit drops from the URL a count that equals the widget's default.
    st.session_state.setdefault("link_has_trials", "trials" in st.query_params)
    uploads.take()
    try:
        source = pick_source()
    except mc.InputError:
        _race_settings(suggested_trials=1000)
        raise
    _leave_behind_old_choices(source)
    dataset = prepare(source)
    if not dataset.public:
        st.text(f"{dataset.name} · {shape_text(dataset.shape)}")
        if dataset.changes:
            st.caption("Prepared: " + ", ".join(map(for_markdown, dataset.changes[:6])))
    settings, search, threshold = _race_settings(affordable_trials(source))
    return Setup(source, dataset, mc.Race(dataset.data, **settings), search, threshold)


def _leave_behind_old_choices(source: Dataset) -> None:
    """A trial count, a threshold and a preparation were meant for the tensor they were set on."""
    state, guest = st.session_state, visitor()
    identity = source.name, source.shape, None if source.public else id(source)
    if guest.follows_link:
        if not state.link_has_trials and "trials" not in st.query_params:
            change(trials=affordable_trials(source))
    elif state.get("identity", identity) != identity:
        change(trials=affordable_trials(source), threshold=None)
        state.preparation = ""
    state.identity, guest.follows_link = identity, False


def _race_settings(suggested_trials: int) -> tuple[dict[str, Any], mc.Search, float | None]:
    with st.container(horizontal=True, wrap=False):
        rank = number("Rank", 1, MAX_RANK, 3, "rank", "The number of components to fit.")
        help_ = "Random starts, the same for both methods."
        trials = number("Trials", 1, MOST_TRIALS, suggested_trials, "trials", help_)
    with st.container(horizontal=True, wrap=False):
        labels = {
            role: st.selectbox(role.capitalize(), _NAMES, place, **linked(role))
            for place, role in enumerate(("baseline", "challenger"))
        }
    searching = {role: label == "MALS" for role, label in labels.items()}
    if labels["challenger"] not in ("ALS", "MALS"):
        searching["challenger"] = st.toggle("MALS search before it", **linked("search_first"))
    help_ = "The usual choice for spectra and counts."
    nonnegative = st.toggle("Non-negative factors", help=help_, **linked("nonnegative"))
    with st.expander("Run settings"):
        settings, threshold = _run_settings()
    with st.expander("MALS options"):
        search = options_form(mc.Search, "search")
    methods = {
        name: _method(name) for name in dict.fromkeys(map(_NAMES.__getitem__, labels.values()))
    }
    for role, label in labels.items():
        settings[role] = mc.Contender(methods[_NAMES[label]], search if searching[role] else None)
    uploads.uploader()
    return (
        settings | {"rank": rank, "trials": trials, "nonnegative": nonnegative},
        search,
        threshold,
    )


def _run_settings() -> tuple[dict[str, Any], float | None]:
    helps = {
        "budget": "Iterations for each trial. A round of search counts as one.",
        "seed": "Trial i's start and probes depend on this and on i alone.",
        "start": "  \n".join(f"**{kind}**: {meaning}" for kind, meaning in mc.STARTS.items()),
        "tol": "A trial stops when an iteration gains under this share of its cost; with 0, never.",
        "threshold": "A trial succeeds below this cost. Automatic: the paper's 1e-3 on its tensor, "
        "less below 3°; elsewhere 0.1% above the best cost known.",
    }
    settings = {
        "max_iter": number("Budget", 1, LARGEST_BUDGET, 500, "budget", helps["budget"]),
        "seed": number("Seed", 0, LARGEST_SEED, 0, "seed", helps["seed"]),
        "start": st.selectbox("Start", mc.STARTS, help=helps["start"], **linked("start")),
        "tol": number("Tolerance", 0.0, 1.0, 1e-10, "tol", helps["tol"]),
    }
    return settings, number("Success threshold", 0.0, 1e300, None, "threshold", helps["threshold"])


def _method(name: str) -> mc.Method:
    kind = mc.METHODS[name]
    if not fields(kind):
        return kind()
    with st.expander(f"{kind.label} options"):
        st.caption(kind.__doc__ or "")
        return options_form(kind, name)
