"""Edge-case inputs in the directory `inputs` next to the real benchmarks, with expected links."""

import pytest

import hyperea


def test_each_input_directory_gives_expected_links(real_data, run_cli, run_failing_command):
    directories = sorted(path for path in (real_data.parent / "inputs").glob("*") if any(path.glob("a.*")))
    if not directories:
        pytest.skip("no `inputs` directory next to the benchmarks")
    for directory in directories:
        arguments = [
            "align",
            *directory.glob("a.*"),
            *directory.glob("b.*"),
            *(f"--seeds={path}" for path in directory.glob("seeds.*")),
        ]
        if not (directory / "expected.tsv").exists():
            assert str(directory) in run_failing_command(*arguments)
            continue
        run_cli(*arguments)
        links = hyperea.Alignment.load("links.tsv").to_frame()
        expected = (directory / "expected.tsv").read_text().splitlines()[1:]
        assert sorted(links.source + "\t" + links.target) == sorted(expected), directory.name
