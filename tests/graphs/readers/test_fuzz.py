import pytest

from tests.graphs.readers.fuzz import SAMPLES, read_mutation


@pytest.mark.parametrize("group", SAMPLES)
def test_a_mutated_file_gives_a_result_or_an_input_error(group):
    assert {read_mutation(group, seed, ".") for seed in range(300)} == {False, True}
