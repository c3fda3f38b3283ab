"""The commands and programs that the docs show must run. Blocks marked `text` are only illustrations."""

import re
import shlex
from pathlib import Path

import pytest

import hyperea
from benchmarks.docs import update_tables
from hyperea.matching import iteration, stages
from tests.helpers import ROOT
from tests.matching.samples import SOURCE_TABLE, TARGET_TABLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_link_targets_exist(page, run_cli):
    for directory in ("examples", "configs"):
        Path(directory).symlink_to(ROOT / directory)
    text = page.read_text()
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.S):
        if language == "python":
            exec(block, {"__name__": "example"})
        else:
            for line in block.splitlines():
                program, *arguments = shlex.split(line)
                assert program == "hyperea"
                run_cli(*arguments)
    for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png|ipynb))", text):
        assert (page.parent / target).exists()


def test_readme_links_match_example_output(run_cli):
    run_cli("align", ROOT / "examples/atlas.ttl", ROOT / "examples/lexikon.ttl")
    written = {(*row[:2], row[3]) for row in map(str.split, Path("links.tsv").read_text().splitlines())}
    shown = [row.split() for row in PAGES[0].read_text().splitlines() if row.startswith("http://atlas")]
    assert shown and {(*row[:2], row[3]) for row in shown} < written


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_results_tables_match_stored_records(page):
    assert update_tables(page.read_text()) == page.read_text(), "Run: python -m benchmarks.docs"


def test_the_documented_comparator_and_blocker_work_once_registered(monkeypatch):
    example = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1], example)
    monkeypatch.setattr(iteration, "COMPARATORS", (*iteration.COMPARATORS, example["NameCountComparator"]))
    monkeypatch.setattr(stages, "BLOCKERS", (example["AllPairsBlocker"](),))
    candidates = hyperea.align(SOURCE_TABLE, TARGET_TABLE).explain("a0").candidates
    assert len(candidates) == 3 and candidates[0].target == "b0"
    assert "name count gap" in [label for label, *_ in candidates[0].added]
