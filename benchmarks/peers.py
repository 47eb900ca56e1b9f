"""The peers' ALS, each at its best settings.

They run in child processes, once for each thread count: their thread pools keep spinning after a
call, and would slow whatever is timed next.
"""

import json
import os
import subprocess
import sys

import numpy as np

from benchmarks.common import best_time, tensor


def fastest(cases):
    """For each case, each peer's best seconds for one trial. A case is (data, rank, sweeps)."""
    best = [{} for _ in cases]
    for library in ("TensorLy", "pyttb", "pygenten"):
        for threads in {1, os.cpu_count()}:
            limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
            command = [sys.executable, "-m", __name__, library, json.dumps(cases)]
            environment = os.environ | limits | {"OMP_PROC_BIND": "false"}
            output = subprocess.check_output(command, env=environment, text=True)
            for known, seconds in zip(best, json.loads(output.splitlines()[-1]), strict=True):
                known[library] = min(seconds, known.get(library, np.inf))
    return best


def runs_of(library, values, rank, sweeps):
    """One function for each setting worth trying. Conversions are made before the clock starts."""
    import pyttb

    if library == "TensorLy":
        from tensorly.decomposition import parafac

        values = np.ascontiguousarray(values)
        return [lambda: parafac(values, rank, sweeps, "random", tol=0, return_errors=True)]
    theirs = pyttb.tensor(values)
    if library == "pyttb":
        return [lambda: pyttb.cp_als(theirs, rank, stoptol=0, maxiters=sweeps, printitn=0)]
    import pygenten

    native = pygenten.make_gt_tensor(theirs)
    settings = {"rank": rank, "maxiters": sweeps, "tol": 0, "printitn": 0}
    # Its default kernel is several times slower on all but tiny tensors.
    kernels = [pygenten.MttkrpPhan] + [pygenten.MttkrpDefault] * (values.size < 5000)
    return [lambda k=k: pygenten.cp_als(native, mttkrp_method=k, **settings) for k in kernels]


def seconds(library, data, rank, sweeps):
    values = tensor(**data | {"shape": tuple(data["shape"])})
    try:
        return min(best_time(run, 9, 0.5) for run in runs_of(library, values, rank, sweeps))
    except np.linalg.LinAlgError, RuntimeError:
        return np.inf


if __name__ == "__main__":
    print(json.dumps([seconds(sys.argv[1], *case) for case in json.loads(sys.argv[2])]))
