"""Other shapes and trial counts, where the target is only never to be slower."""

from itertools import permutations

from benchmarks.sweeps import race


def main():
    cases = [
        ((3, 4, 5), 2, 300, "C"),
        ((3, 4, 5), 2, 1, "C"),
        ((9, 8, 10), 4, 200, "F"),
        ((23, 17, 29), 6, 1, "C"),
        ((23, 17, 29), 6, 4, "F"),
        ((45, 50, 40), 5, 1, "C"),
        ((45, 50, 40), 40, 1, "C"),
        ((130, 90, 110), 2, 1, "F"),
        ((130, 90, 110), 12, 5, "F"),
        ((6, 5, 20000), 4, 1, "C"),
        ((20000, 6, 5), 4, 3, "C"),
        *((shape, 4, 1, order) for shape in permutations((7, 600, 90)) for order in "CF"),
    ]
    race(
        "Other shapes, in microseconds for a sweep of one trial",
        [
            ({"shape": s, "rank": r, "order": order}, trials, 40, "1×")
            for s, r, trials, order in cases
        ],
    )
