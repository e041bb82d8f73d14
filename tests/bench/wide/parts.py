"""The scheduler and the watch cache alone, in a program of their own."""

from harness.paths import BINARY
from harness.process import run


def measure(_world, size, _options):
    for line in run([BINARY.parent / "parts", str(size)]).stdout.splitlines():
        title, figure, unit = line.split("\t")
        yield title, float(figure), unit
