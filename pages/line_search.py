"""Line search: one trial's search, round by round, and what follows from it."""

import numpy as np
import streamlit as st

import mals_core as mc
from mals_app.figures import search, style
from mals_app.figures.trajectories import trajectories
from mals_app.text import equations, snippets
from mals_app.text.race import settings_text, stand_in_note
from mals_app.ui import chart, controls, frame, live, player, widgets
from mals_app.work import orders
from mals_core.racing import share_text

setup = frame.setup()
dataset, race = setup.dataset, setup.searching_race
slot = "race" if race == setup.race else "outcomes"
everyone = live.start(slot, orders.race(dataset, race), wait=False)
view = None if everyone.running else everyone.latest.value
result = view.summary(setup.race_threshold)[0] if view else None


def pick_trial() -> int:
    """From a group of trials with the same outcome, once the race has told them apart."""
    groups = {"All": np.ones(race.trials, dtype=bool)} | (result.outcomes if result else {})

    so_far = (
        f" by iteration {result.iteration:,} (stopped)" if result and not result.finished else ""
    )

    def described(name: str) -> str:
        if name == "All":
            return "All trials"
        return f"{name} succeed{'s' * (name != 'Both')}: {share_text(groups[name].mean())}"

    with outcome_picker:
        label, texts = (
            "Outcome" + " (still sorting…)" * everyone.running + so_far,
            {g: described(g) for g in groups},
        )
        group = controls.select(label, texts, "group", clears=["round", "t"])
    members = np.flatnonzero(groups[group]).tolist()
    if not members:
        st.caption("No trial is in this group, so all are offered.")
    with trial_picker:
        return controls.select(
            "Trial", members or range(race.trials), "trial", clears=["round", "t"]
        )


def one_round(seen: mc.ReplayedRound, number: int) -> None:
    line = seen.line
    left, right = (
        (st.container(), st.container()) if widgets.is_pinned("Line search") else st.columns(2)
    )
    view_switch, slider, outcome = st.columns([3, 4, 3], vertical_alignment="center")
    with view_switch:
        close_up = controls.switch("Frame", ["All points", "Near P"], "frame") == "Near P"
    with slider:
        low, high, step, decimals = search.step_scale(line)
        label, form = "Try your own step t", f"%.{decimals}f"
        chosen = round(controls.slider(label, low, high, 0.0, "t", step, format=form), decimals)
    outcome.caption(equations.own_step(line, chosen))
    landscape = search.landscape(line, chosen or None)
    with left:
        chart.show(search.plane(seen, close_up, chosen or None), "The plane", 400)
    with right:
        widgets.beside_pin("Line search", landscape, "The line", 400)
    st.caption(
        "The map is the true cost on the plane through P, the direction D and the zero model. Open "
        "markers lie off it and are only projected onto it, so their cost is not the map's."
    )
    with st.container(border=True, gap="xsmall"):
        for text in equations.round_equations(seen, setup.search.direction):
            st.markdown(text)
    caption = f"{settings_text(dataset, race)}, trial {trial}, round {number}"
    widgets.pin_button("Line search", caption, landscape)
    widgets.python_lines(snippets.replay(dataset, race, trial, number - 1))


def what_follows() -> None:
    followed = close.latest.value.trajectories if close.latest.value else []
    figure = (
        trajectories(followed, result.threshold if result else None)
        if followed
        else style.waiting()
    )
    chart.show(figure, "What follows", 560)


if not setup.race.searcher:
    st.info(stand_in_note(setup.race))
with st.container(horizontal=True, vertical_alignment="bottom"):
    outcome_picker, trial_picker, buttons = (st.container(width=w) for w in (230, 100, 520))
trial = pick_trial()
close = live.start("replay", orders.close_up(dataset, race, trial, follow=True))
if close.latest.value and (rounds := close.latest.value.rounds):
    player.play(rounds, one_round, buttons)
elif close.running or close.error:
    live.follow(
        "waiting", lambda: st.rerun() if close.latest.value else live.status("replay", close), close
    )
else:
    st.info("The budget or the MALS options leave no round of search. Raise them in the sidebar.")

st.subheader("What follows", anchor=False)
st.markdown(
    "The same trial from its raw start and from its searched start. In a stall the cost is flat "
    "while the cosines and norms only creep: each sweep moves the factors a little way along a "
    "narrow valley. On the paper's tensor the true columns are nearly parallel, so the cosines in "
    "A and B of a trial that gets there end near 1."
)
live.follow("follows", what_follows, close, everyone, interval=0.4)
