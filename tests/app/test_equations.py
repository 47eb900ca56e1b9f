import mals_core as mc
from mals_app.text.equations import about_the_landscape, round_equations
from mals_core.replaying import replaying_rounds


def test_a_step_that_a_constraint_ends_is_not_called_a_root():
    tensor, rules = mc.Fluorescence((4, 9, 8)).tensor(), {"nonnegative": True, "unimodal": True}
    kinds = set()
    for trial in range(5):
        for seen in mc.drain(replaying_rounds(tensor, 3, trial=trial, **rules)):
            kinds.add(is_root := seen.line.step in seen.line.roots)
            if seen.line.step:
                assert ("among the real roots" in about_the_landscape(seen.line)) == is_root
                assert ("reaches zero" in round_equations(seen, "toward")[-1]) != is_root
    assert kinds == {False, True}
