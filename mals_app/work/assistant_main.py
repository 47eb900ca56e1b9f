"""An assistant's process: makes the calls that it reads, until one fails or its server has gone."""

import pickle
import sys
from contextlib import suppress

import mals_core  # noqa: F401  (loaded before it says that it is ready)

if __name__ == "__main__":
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(Exception, KeyboardInterrupt):
        answers.write(b"!")
        while True:
            answers.flush()
            run, task = pickle.load(sys.stdin.buffer)
            pickle.dump(run(task), answers)
            del task  # a visitor's tensor
