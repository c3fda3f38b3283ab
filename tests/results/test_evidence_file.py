"""The files that copy the inputs' values, and their ties to the inputs and to the links."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import hyperea
from tests.helpers import ROOT
from tests.matching.samples import SOURCE_TABLE, TARGET_TABLE


@pytest.fixture(autouse=True)
def tables():
    previous_umask = os.umask(0o022)
    SOURCE_TABLE.to_csv("a.csv", index=False)
    TARGET_TABLE.to_csv("b.csv", index=False)
    yield
    os.umask(previous_umask)


def get_modes(*paths):
    return [stat.S_IMODE(Path(path).stat().st_mode) for path in paths]


def test_the_evidence_and_the_report_are_no_more_readable_than_the_inputs(run_cli):
    for input_mode, expected in ((0o644, 0o644), (0o640, 0o600), (0o600, 0o600)):
        Path("a.csv").chmod(input_mode)
        log = run_cli("align", "a.csv", "b.csv", "--report", "report.html").err
        assert get_modes("links.tsv.evidence", "report.html", "links.tsv") == [expected, expected, 0o644]
        assert "links.tsv.evidence" in log and "report.html" in log
    hyperea.Alignment.load("links.tsv").report("again.html")
    assert get_modes("again.html") == [0o600]


def test_data_in_memory_or_in_a_private_directory_stays_private():
    hyperea.align(SOURCE_TABLE, "b.csv").save("memory.tsv")
    Path("private").mkdir(0o700)
    hyperea.align(Path("a.csv").rename("private/a.csv"), "b.csv").save("directory.tsv")
    assert get_modes("memory.tsv.evidence", "directory.tsv.evidence") == [0o600, 0o600]


def test_no_evidence_writes_none_and_deletes_an_outdated_one(run_cli):
    run_cli("align", "a.csv", "b.csv")
    assert "Deleted links.tsv.evidence" in run_cli("align", "a.csv", "b.csv", "--no-evidence").err
    hyperea.align("a.csv", "b.csv").save("other.tsv", evidence=False)
    assert not list(Path().glob("*.evidence"))


def test_a_loaded_alignment_does_not_replace_its_inputs(monkeypatch):
    hyperea.align("a.csv", "b.csv").save("out/links.tsv")
    monkeypatch.chdir("out")
    loaded = hyperea.Alignment.load("links.tsv")
    with pytest.raises(hyperea.InputError, match="is an input"):
        loaded.save("../a.csv")
    loaded.with_threshold(0.9).save("links.tsv")
    assert hyperea.Alignment.load("links.tsv").selection.threshold == 0.9


def test_a_version_1_file_is_saved_as_version_2_with_the_same_content():
    stored = hyperea.Alignment.load(ROOT / "tests/stored/links_v1.tsv")
    stored.save("links.tsv")
    saved = hyperea.Alignment.load("links.tsv")
    assert saved.to_arrow() == stored.to_arrow() and saved.summary() == stored.summary()
    assert saved.explain("Köln") == stored.explain("Köln") and saved.unmatched() == stored.unmatched()


def test_explain_does_not_describe_links_that_were_edited(run_cli, run_failing_command):
    run_cli("align", "a.csv", "b.csv")
    Path("links.tsv").write_text(Path("links.tsv").read_text().replace("b0", "b1"))
    assert "was changed after the run" in run_failing_command("explain", "links.tsv", "a0")
    assert "b0" in run_cli("explain", "links.tsv.evidence", "a0").out


def test_sigterm_while_writing_leaves_no_temporary_file():
    program = (
        "import signal, hyperea.cli, hyperea.results.alignment as module; "
        "module.write_evidence = lambda *_: signal.raise_signal(signal.SIGTERM); hyperea.cli.main()"
    )
    process = subprocess.run([sys.executable, "-c", program, "align", "a.csv", "b.csv"], capture_output=True)
    assert process.returncode == 128 + signal.SIGTERM
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.csv"]
