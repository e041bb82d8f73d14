"""What released builds stored, as a folder of recordings for each. See README.md."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name for path in FOLDER.glob("[0-9]*") if path.is_dir())
each_release = pytest.mark.parametrize("release", RELEASES)


def path_of(release, scene):
    return FOLDER / release / f"{scene}.json"


def load(release, scene):
    return json.loads(path_of(release, scene).read_text())
