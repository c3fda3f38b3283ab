import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("name", "expected_text", "figure_count"),
    [
        ("link_your_graphs", "'f1': 0.9", 0),
        ("train_gea_h", "'hits@1': 0.", 2),
        ("add_a_method", "neighbor_weight=0.6", 1),
    ],
)
def test_notebook_runs_and_displays_results(name, expected_text, figure_count):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any(expected_text in output.get("text/html", output.get("text/plain", "")) for output in outputs)
    assert sum("image/png" in output for output in outputs) == figure_count
