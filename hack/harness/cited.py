"""A test as the docs and tests/breaks.yaml name it: FILE::TEST, with no folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.paths import ROOT


@dataclass(frozen=True)
class Cited:
    file: str
    case: str
    """A function, with pytest's [parameters] or not. Or a golden case's path in tests/unit."""

    @staticmethod
    def parse(text: str) -> "Cited":
        file, _, case = text.partition("::")
        return Cited(file, case)

    def __str__(self) -> str:
        return f"{self.file}::{self.case}"

    @property
    def is_unit(self) -> bool:
        return self.file.endswith(".c")

    @property
    def path(self) -> Path:
        """From the root of a checkout."""
        return Path("tests", "unit" if self.is_unit else "e2e", self.file)

    def covers(self, name: str) -> bool:
        """Whether pytest's name of a case is this one, or one of its variants."""
        return self.case in (name, name.partition("[")[0])

    def exists(self) -> bool:
        source = ROOT / self.path
        if not source.is_file():
            return False
        if self.case.endswith(".yaml"):
            return (source.parent / self.case).is_file()
        function = re.escape(self.case.partition("[")[0])
        return bool(re.search(rf"^(def |TEST\(){function}\b", source.read_text(), re.M))
