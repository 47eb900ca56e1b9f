"""The exercises that close the lesson. A test opens each link and checks its answer."""

from typing import NamedTuple


class Exercise(NamedTuple):
    title: str
    task: str
    query: str  # the settings of its link
    answer: str
    page: str = ""  # Compare


EXERCISES = (
    Exercise(
        "The medians hide it",
        "The two median curves lie on top of each other. Does the search help? Look at the share "
        "of trials below the threshold.",
        "trials=2000",
        "Yes. Most trials of both methods stay on the plateau, but about twice as many escape "
        "after the search.",
    ),
    Exercise(
        "One reading decides",
        "This link steps along Y, as the paper's equation does. Under MALS options, switch the "
        "direction to toward, as its text says. Which reading has the gain?",
        "trials=2000&search_direction=along",
        "At the default options, along Y MALS stays within five points of ALS. Toward Y it is more "
        "than ten points ahead.",
    ),
    Exercise(
        "Where MALS does not help",
        "This is an easy random tensor. Which method wins, and what is the search spending its "
        "rounds on?",
        "tensor=Random",
        "Both nearly always succeed, and ALS gets there sooner: the rounds explain under a tenth "
        "of the data, and only delay the sweeps.",
    ),
    Exercise(
        "The control",
        "Perhaps any cheaper start would do as well. Here ALS begins at the cheapest of ten "
        "random points. Does that match the search?",
        "trials=2000&baseline=Best-of-n",
        "No, MALS still wins. The gain comes from where the search leads, not from a lower cost "
        "at the start.",
    ),
    Exercise(
        "The real rival",
        "Race MALS against Levenberg-Marquardt. Its iterations are dearer, so look at the seconds "
        "axis too.",
        "trials=300&budget=200&baseline=MALS&challenger=LM",
        "LM succeeds in over 95% of the trials, MALS in under 35%. A better step beats a better "
        "start.",
    ),
    Exercise(
        "One tensor is not the field",
        "Three methods meet two problems in the Arena. Does the search help on both? Which method "
        "would you take to a new problem?",
        "problems=paper,swamp&methods=ALS,MALS,LM&arena_trials=400",
        "MALS beats ALS on the paper's tensor, but not in the swamp. LM is among the best on both.",
        "arena",
    ),
    Exercise(
        "Defaults are a choice",
        "At the foot of Tune, the tuner searches all of the search's options. How much do they "
        "gain, and why is the winner run again on a fresh seed?",
        "find=true&and=Nothing",
        "Tuned MALS succeeds in over 40% of the trials, against about 30%. The best of many "
        "settings is partly luck, which a fresh seed takes away.",
        "tune",
    ),
)
