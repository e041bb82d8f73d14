"""A seeded random history of edits, drift, outages and replicas. See docs/faults.md.

The seed fixes the steps, their choices and the pauses between them. It cannot fix how far the
operator has got by each.
"""

import random
import time

from harness.api import ApiError
from history.steps import STEPS, Skipped

LENGTH = 20
PAUSES = (0, 0, 0, 0.01, 0.03, 0.1, 0.2)
"""Seconds after a step. Most are shorter than the work that a step sets off."""


def live(scene, seed):
    """Takes the steps, ends every outage, and checks the promises. It leaves nothing behind."""
    __tracebackhide__ = True
    script = random.Random(seed)
    scene.begin(seed, replicas=script.randint(1, 3))

    for step in script.choices(list(STEPS), list(STEPS.values()), k=LENGTH):
        chance, pause = random.Random(script.random()), script.choice(PAUSES)
        try:
            outcome = step(scene, chance) or ""
        except Skipped as skipped:
            outcome = f"skipped: {skipped}"
        except ApiError as error:
            # The operator or the garbage collector was quicker.
            if error.code not in (404, 409):
                raise
            outcome = f"skipped: {error.message}"
        print(f"{time.strftime('%X')} {step.__name__} {outcome}")
        time.sleep(pause)
        scene.promises.check_places()

    scene.check()
    scene.read_retained_data()
    scene.clear()
