"""docs/api.md must match the signatures and docstrings in the source."""

import runpy

from tests.helpers import ROOT


def test_api_reference_is_current():
    render_api_reference = runpy.run_path(str(ROOT / "docs/generate_api.py"))["render_api_reference"]
    stored_reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert stored_reference == render_api_reference(), "Run: python docs/generate_api.py"
