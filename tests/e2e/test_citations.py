"""What names a test or a line of code stays true as those change."""

import re

from harness.breaks import defects_of, read_breaks
from harness.cited import Cited
from harness.paths import ROOT

CITATION = re.compile(r"`(test_\w+\.(?:py|c)::[^`]+)`")


def citations(text):
    return [Cited.parse(each) for each in CITATION.findall(text)]


def test_each_deliberate_break_still_applies():
    assert defects_of(read_breaks()) == []


def test_each_test_that_the_docs_name_exists():
    cited = [test for page in ROOT.glob("docs/*.md") for test in citations(page.read_text())]
    assert cited
    assert [str(test) for test in cited if not test.exists()] == []


def test_each_promise_names_its_tests():
    sections = re.split(r"^## ", (ROOT / "docs/promises.md").read_text(), flags=re.M)[1:]
    assert [section[0] for section in sections if citations(section)] == list("123456789")
