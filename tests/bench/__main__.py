"""Runs the chosen benchmark, or all."""

import argparse

from bench import blueprints, moves, replicas, services, slices

BENCHMARKS = {
    "slices": slices,
    "services": services,
    "moves": moves,
    "blueprints": blueprints,
    "replicas": replicas,
}


def main():
    parser = argparse.ArgumentParser(prog="hack/bench")
    parser.add_argument("only", nargs="?", choices=BENCHMARKS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--singles", type=int, default=30)
    parser.add_argument("--burst", type=int, help="by default, what suits the type")
    for benchmark in BENCHMARKS.values():
        benchmark.add_options(parser)
    options = parser.parse_args()

    for name in [options.only] if options.only else BENCHMARKS:
        BENCHMARKS[name].run(options)


main()
