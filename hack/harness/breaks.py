"""hack/breaks: builds each deliberate break of a check, and runs the test that should notice."""

import argparse
import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import yaml

from harness.cited import Cited
from harness.operator import SANITIZER_ENV
from harness.paths import CACHE, ROOT
from harness.process import run
from harness.sandbox import new_folder

HOUR = 3600


class Inconclusive(Exception):
    """Something other than a test's verdict went wrong."""


@dataclass(frozen=True)
class Break:
    name: str
    file: str
    sound: str
    broken: str
    test: Cited

    def defect(self) -> str:
        """Why it cannot be tried on this checkout. Empty if it can."""
        source = ROOT / self.file
        count = source.read_text().count(self.sound) if source.is_file() else 0
        if count != 1:
            return f"{self.name}: {self.file} has `{self.sound}` {count} times, and not once"
        if "\n" in self.sound + self.broken or self.sound == self.broken:
            return f"{self.name}: it must change one line"
        return "" if self.test.exists() else f"{self.name}: there is no test {self.test}"


def defects_of(breaks: Sequence[Break]) -> list[str]:
    uses = Counter(each.test for each in breaks)
    shared = [f"{test} is named by {count} breaks" for test, count in uses.items() if count > 1]
    return [defect for each in breaks if (defect := each.defect())] + shared


def read_breaks() -> list[Break]:
    entries = yaml.safe_load((ROOT / "tests/breaks.yaml").read_text())
    return [Break(**entry | {"test": Cited.parse(entry["test"])}) for entry in entries]


class Copy:
    """The checkout's files as they are now, in a folder that goes with this process."""

    def __init__(self, sanitizers: str) -> None:
        self.root = new_folder("breaks")
        listing = ["git", "-C", str(ROOT), "ls-files", "-z", "-co", "--exclude-standard"]
        for name in run(listing).stdout.split("\0"):
            if (ROOT / name).is_file():
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.root / name)
        (self.root / ".cache").symlink_to(CACHE)
        self.build = self.root / "build"
        options = ["-DTRANCHE_WERROR=ON", "-DTRANCHE_TESTS=ON", f"-DTRANCHE_SANITIZE={sanitizers}"]
        run(["cmake", "-S", self.root, "-B", self.build, *options])

    @contextmanager
    def broken(self, by: Break) -> Iterator[None]:
        source = self.root / by.file
        text = source.read_text()
        source.write_text(text.replace(by.sound, by.broken))
        try:
            yield
        finally:
            source.write_text(text)

    def make(self, test: Cited) -> Path:
        """Builds the program that the test runs, and returns a copy that later builds spare."""
        target = Path(test.file).stem if test.is_unit else "tranche"
        command = ["cmake", "--build", str(self.build), "--target", target]
        built = run(command, check=False, timeout=HOUR)
        if built.returncode:
            raise Inconclusive(f"it does not build:\n{built.stdout[-3000:]}")
        folder = self.build / "tests/unit" if test.is_unit else self.build
        return Path(shutil.copy(folder / target, new_folder("program")))

    def failures(self, programs: Mapping[Cited, Path]) -> dict[Cited, str]:
        """Runs each test with its program, and says how those fail that do."""
        found = self._pytest({test: path for test, path in programs.items() if not test.is_unit})
        for test, program in programs.items():
            if test.is_unit and self._unit_fails(test, program):
                found[test] = "it fails"
        return found

    def _unit_fails(self, test: Cited, program: Path) -> bool:
        command = ["env", f"--chdir={self.root / test.path.parent}", str(program)]
        result = run(command, env=SANITIZER_ENV, check=False)
        said = result.stdout + result.stderr
        failed = f"[  FAILED  ] {test.case}\n" in said
        if not failed and f"[       OK ] {test.case}\n" not in said:
            raise Inconclusive(f"{test} did not run to its end:\n{said[-3000:]}")
        return failed

    def _pytest(self, programs: Mapping[Cited, Path]) -> dict[Cited, str]:
        if not programs:
            return {}
        link, report = self.root / "tranche", self.root / "report.xml"
        builds = {str(test): str(program) for test, program in programs.items()}
        link.with_suffix(".json").write_text(json.dumps(builds))
        env = {
            "TRANCHE_BINARY": str(link),
            "TRANCHE_PATIENCE": "30",
            "PYTHONPATH": str(self.root / "hack"),
            "PYTEST_ADDOPTS": "-p harness.swap_binary -p no:cacheprovider",
        }
        names = [f"{self.root / test.path}::{test.case}" for test in programs]
        result = run(
            ["pytest", f"--junit-xml={report}", *names], env=env, check=False, timeout=HOUR
        )

        cases = list(ElementTree.parse(report).iter("testcase")) if result.returncode < 2 else []
        found = {
            test: " ".join(failure.get("message", "").split())[:160]
            for test in programs
            for case in cases
            if test.covers(case.get("name", ""))
            for failure in case.iter("failure")
        }
        # A server that does not start says nothing of a break.
        if result.returncode and not found:
            said = result.stdout + result.stderr
            raise Inconclusive(f"the tests could not be run:\n{said[-3000:]}")
        return found


def check_sound(copy: Copy, breaks: Sequence[Break]) -> None:
    print(f"Running the tests of {len(breaks)} breaks with nothing broken")
    if failures := copy.failures({each.test: copy.make(each.test) for each in breaks}):
        lines = (f"{test}: {how}" for test, how in failures.items())
        raise Inconclusive("\n".join(["these fail with nothing broken:", *lines]))


def count_caught(copy: Copy, breaks: Sequence[Break]) -> int:
    programs = {}
    for each in breaks:
        print(f"Building  {each.name}")
        with copy.broken(each):
            programs[each.test] = copy.make(each.test)

    print("Running each test with its break")
    failures = copy.failures(programs)
    for each in breaks:
        verdict = "caught" if each.test in failures else "SURVIVED"
        print(
            f"{verdict:9} {each.name}\n{'':9} {each.test}: {failures.get(each.test, 'no failure')}"
        )
    return len(failures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="hack/breaks")
    parser.add_argument("--sanitize", action="store_const", const="address,undefined", default="")
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args()

    breaks = read_breaks()
    if unknown := [name for name in options.names if all(name not in b.name for b in breaks)]:
        sys.exit(f"error: no break has '{unknown[0]}' in its name. See tests/breaks.yaml")
    breaks = [b for b in breaks if any(name in b.name for name in options.names or [""])]
    if defects := defects_of(breaks):
        sys.exit("\n".join(["error: bring tests/breaks.yaml up to date:", *defects]))

    copy = Copy(options.sanitize)
    try:
        check_sound(copy, breaks)
        caught = count_caught(copy, breaks)
    except Inconclusive as error:
        sys.exit(f"error: {error}")
    print(f"{caught} of {len(breaks)} breaks were caught")
    sys.exit(caught != len(breaks))


if __name__ == "__main__":
    main()
