"""The settings that every page shares."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

import mals_core as mc
from mals_core.fitting import CONSTRAINTS
from mals_core.limits import MAX_RANK, shape_text

from .. import offered
from ..axes import Axis
from ..datasets import Dataset
from ..text.dials import LARGEST_BUDGET
from ..text.escaping import for_label, for_markdown
from . import controls, fields, uploads
from .address import address
from .session import Setup
from .tensor_picker import pick_source, prepare, samples_of, shelve_what_was_for_another
from .uploads import NoUpload
from .widgets import options_form, plain

MOST_TRIALS, LARGEST_SEED = 10_000, 10**9


def draw() -> Setup:
    """Raises InputError if there is no tensor to work on, but only once every widget is drawn."""
    try:
        with st.container():
            source = pick_source()
            shelve_what_was_for_another(source)
            dataset = prepare(source)
            if not dataset.public:
                plain(f"{dataset.name} · {shape_text(dataset.shape)}")
            if dataset.changes:
                st.caption("Prepared: " + ", ".join(map(for_markdown, dataset.changes)))
    except mc.InputError as error:
        if isinstance(error, NoUpload):
            shelve_what_was_for_another(None)
        stand_in = Dataset.of_recipe("", mc.PaperTensor())
        _race_settings(stand_in, stand_in)
        raise
    settings, search, threshold = _race_settings(dataset, source)
    race = mc.Race(dataset.data, **settings)
    return Setup(source, dataset, race, search, threshold, _arena_threshold(race))


def _arena_threshold(race: mc.Race) -> float | None:
    """It rests on the best cost of one problem, so it ends with any change of the race."""
    held = address()
    if held.first_race is None:
        held.first_race = hash(race)
    if held.first_race != hash(race):
        held.put(arena_threshold=None)
    return controls.number_at("arena_threshold", 0.0, 1e300)


def _constraint(name: str, axes: Sequence[Axis]) -> bool | tuple[bool, ...]:
    """A switch, and which modes it holds for. The setting is true, or their numbers."""
    kind, everyone, given = CONSTRAINTS[name], list(range(len(axes))), address().get(name) or ""
    before = [m for m in everyone if given.lower() == "true" or str(m + 1) in given.split(",")]
    modes, label = [], f"{kind.label.capitalize()} factors"
    if fields.toggle(label, bool(before), kind.help):
        # A shape, such as one peak, rarely suits the samples.
        shown = before or (
            everyone if kind.is_box else [m for m in everyone if m != samples_of(axes)]
        )
        names = tuple(for_label(axis.name) for axis in axes)
        style: dict[str, Any] = {"selection_mode": "multi", "label_visibility": "collapsed"}
        pills = partial(st.pills, f"Modes that are {kind.label}", everyone, default=shown, **style)
        chosen = controls.edited(
            f"{name} modes", shown, lambda k: pills(format_func=names.__getitem__, key=k), names
        )
        modes = sorted(chosen)
    if modes != before:
        address().put(**{name: modes == everyone or ",".join(str(m + 1) for m in modes) or None})
        if not modes:  # the last mode was unticked, so the switch goes off
            controls.renew(label)
    return tuple(m in modes for m in everyone) if 0 < len(modes) < len(axes) else bool(modes)


def _race_settings(
    dataset: Dataset, suggested: Dataset
) -> tuple[dict[str, Any], mc.Search, float | None]:
    with st.container(horizontal=True, wrap=False):
        rank = controls.number(
            "Rank", 1, MAX_RANK, suggested.rank, "rank", "The number of components to fit."
        )
        help_ = "Random starts, the same for both methods."
        trials = controls.number(
            "Trials", 1, MOST_TRIALS, suggested.affordable_trials, "trials", help_
        )
    with st.container(horizontal=True, wrap=False):
        labels = {
            role: controls.select(role.capitalize(), list(offered.names()), role, default)
            for role, default in (("baseline", "ALS"), ("challenger", "MALS"))
        }
    searching = {role: label == "MALS" for role, label in labels.items()}
    if labels["challenger"] not in ("ALS", "MALS"):
        searching["challenger"] = controls.toggle("MALS search before it", "search_first")
    constraints = {name: _constraint(name, dataset.axes) for name in CONSTRAINTS}
    with controls.folder("Run settings"):
        settings, threshold = _run_settings()
    with controls.folder("MALS options"):
        search = options_form(mc.Search, "search")
    names = offered.names()
    methods = {
        name: _method(name) for name in dict.fromkeys(map(names.__getitem__, labels.values()))
    }
    for role, label in labels.items():
        settings[role] = mc.Contender(methods[names[label]], search if searching[role] else None)
    uploads.uploader()
    return (
        settings | {"rank": rank, "trials": trials, **constraints},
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
        "max_iter": controls.number("Budget", 1, LARGEST_BUDGET, 500, "budget", helps["budget"]),
        "seed": controls.number("Seed", 0, LARGEST_SEED, 0, "seed", helps["seed"]),
        "start": controls.select("Start", list(mc.STARTS), "start", help=helps["start"]),
        "tol": controls.number("Tolerance", 0.0, 1.0, 1e-10, "tol", helps["tol"]),
    }
    return settings, controls.optional_number(
        "Success threshold", 0.0, 1e300, "threshold", helps["threshold"]
    )


def _method(name: str) -> mc.Method:
    kind = offered.kinds()[name]
    if not dataclasses.fields(kind):
        return kind()
    with controls.folder(f"{kind.label} options"):
        st.caption(kind.__doc__ or "")
        return options_form(kind, name)
