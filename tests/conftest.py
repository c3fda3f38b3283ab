import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["HYPEREA_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def isolated_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PL_GLOBAL_SEED", raising=False)


@pytest.fixture(scope="session")
def small_pair(tmp_path_factory):
    """A generated pair of 300 entities per graph, in the OpenEA layout."""
    from hyperea.graphs import generate
    from hyperea.graphs.export import write_openea

    directory = tmp_path_factory.mktemp("data") / "small"
    write_openea(generate(300, overlap=0.9, seed=1), directory, "Synthetic")
    return directory


@pytest.fixture(scope="session")
def real_data():
    directory = Path(os.environ.get("HYPEREA_TEST_DATA", "absent"))
    if not directory.is_dir():
        pytest.skip("HYPEREA_TEST_DATA is not a directory of benchmarks")
    return directory


@pytest.fixture
def run_cli(capsys):
    """A function that runs a command in this process and returns its captured output."""
    from hyperea.cli import main

    def run_command(*arguments):
        capsys.readouterr()
        main([str(argument) for argument in arguments])
        return capsys.readouterr()

    return run_command


@pytest.fixture
def run_failing_command(run_cli, capsys):
    """A function that runs a command, asserts exit status 2, and returns the error message."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            run_cli(*arguments)
        assert exit_info.value.code == 2
        message = capsys.readouterr().err
        assert message.count("error:") == 1 and "Traceback" not in message
        return message

    return run_command


@pytest.fixture(scope="session")
def encoder():
    """The name of a small sentence encoder, if it is cached or can be downloaded."""
    from hyperea import InputError
    from hyperea.features.sentences import encode_sentences
    from hyperea.utils.arrays import to_strings

    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        encode_sentences(to_strings(["probe"]), name)
    except InputError as error:
        pytest.skip(str(error))
    return name
