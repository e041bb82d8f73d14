"""A pytest plugin for hack/breaks, so that the tests of all the broken builds share one cluster.

$TRANCHE_BINARY is a link. Before each test it is pointed at the build that the JSON file beside it
names for that test.
"""

import json

import pytest

from harness.paths import BINARY


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    builds = json.loads(BINARY.with_suffix(".json").read_text())
    test = f"{item.path.name}::{item.name}"
    BINARY.unlink(missing_ok=True)
    BINARY.symlink_to(builds.get(test) or builds[test.partition("[")[0]])
