"""Arena: every method on every problem."""

from functools import partial
from typing import Any, NoReturn

import streamlit as st

import mals_core as mc
from mals_app import offered
from mals_app.figures import arena as figures
from mals_app.figures import style
from mals_app.files.downloads.arena_table import arena_table
from mals_app.text import snippets
from mals_app.text.dials import LARGEST_BUDGET, recipe_key
from mals_app.text.escaping import for_label
from mals_app.text.race import UNBATCHED
from mals_app.ui import chart, controls, downloads, entrants, frame, live, sidebar, widgets
from mals_app.ui.address import address, open_page
from mals_app.work import batches

setup = frame.setup()


def open_pair(found: mc.Arena, name: str, label: str) -> NoReturn:
    """On Compare, against ALS. Of the sidebar's settings, only the seed may stay."""
    problem = found.problems[name]
    entrant = offered.usual("MALS") if label == "ALS" else found.entrants[label]
    address().begin_afresh()
    changes: dict[str, Any] = dict.fromkeys(
        ("baseline", "start", "tol", "threshold", "arena_threshold")
    )
    changes |= {"trials": trials, "budget": budget, **offered.link_settings(entrant)}
    if name in mc.GALLERY:
        of_recipe = (*vars(problem.data), "ways", *"ijk")
        changes |= {recipe_key(type(problem.data), key): None for key in of_recipe}
        changes |= {key: value or None for key, value in problem.constraints.items()}
        changes |= {"tensor": problem.title, "rank": None, "prep": None, "samples": None}
    if problem.margin is None and name in found.heats:  # it rests on all methods' best cost
        changes["arena_threshold"] = found.heats[name].threshold
    open_page("compare", **changes)


def the_arena() -> None:
    found = watch.latest.value
    has_row = found and any(heat.is_complete for heat in found.heats.values())
    so_far = "So far: " if found and found.progress < 1 else ""
    advice = so_far + found.advice if found and has_row else "Every method on every problem"
    widgets.headline(advice, is_live=True)
    note, progress = st.columns([3, 2], vertical_alignment="center")
    note.caption(
        f"The share of {trials:,} paired trials that succeed within {budget:,} iterations. "
        "★ cannot be told from the row's best (McNemar's test, Holm's correction); a row with "
        "too few successes has none. Click a cell to open it on Compare."
    )
    with progress:
        live.status("arena", watch)
    grid = figures.rates(found) if found else style.waiting(watch.running)
    clicked = chart.show(grid, "Success rates", 110 + 30 * len(problems), clickable=True)
    if not found or not found.heats:
        return
    if clicked:
        row, column = map(int, clicked.split(","))
        open_pair(found, list(found.problems)[row], list(found.entrants)[column])
    one_problem(found)
    if shared := found.shared_problems:
        st.subheader("Over all problems", anchor=False)
        is_unfair = not all(each.method.is_batched for each in found.entrants.values())
        st.caption(f"The {len(shared)} that every method has run. " + UNBATCHED * is_unfair)
        for place, effort in zip(st.columns(2), ("iterations", "seconds"), strict=True):
            with place:
                chart.show(figures.profile(found, effort), f"Solved by {effort}", 420)
    table = partial(arena_table, found)
    downloads.button("Download CSV", table, "arena.csv", disabled=watch.running)
    if has_row and not watch.running:
        widgets.python_lines(snippets.arena(setup.dataset, found, settings))


def one_problem(found: mc.Arena) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: problem.title for name, problem in found.problems.items()}
        name = controls.select("Problem", titles, "problem")
        able = [label for label in found.entrants if (name, label) not in found.not_applicable]
        label = controls.select("Method", able, "entrant") if able else None
        if label and st.button("Open on Compare", icon=":material/open_in_new:"):
            open_pair(found, name, label)
    st.caption(
        found.problems[name].why or for_label(", ".join(setup.dataset.changes) or "As it is")
    )
    heat = found.heats.get(name)
    drawn = figures.curves(found, heat) if heat else style.waiting(watch.running)
    chart.show(drawn, "All methods on one problem", 420)


with st.expander("Problems, methods and trials"):
    problems = entrants.pick_problems(setup)
    contenders = entrants.pick_entrants(setup.race.challenger)
    with st.container(horizontal=True):
        trials = controls.number("Trials a cell", 2, sidebar.MOST_TRIALS, 50, "arena_trials")
        budget = controls.number("Budget a trial", 1, LARGEST_BUDGET, 300, "arena_budget")
    st.caption("The seed is the sidebar's.")
with st.container():
    entrants.offer_own(setup, problems)
settings = {"trials": trials, "max_iter": budget, "seed": setup.race.seed}
watch = live.start("arena", batches.arena(problems, contenders, settings, setup.dataset))
live.follow("arena", the_arena, watch, interval=0.8)
