"""Patches that geoopt 0.5.1 and PyG 2.8.1 need on torch 2.16 and Python 3.15.

They are applied when either library is imported, so that importing hyperea does not import torch.
Each patch first checks that its cause is present.
"""

import importlib
import sys
import typing
from typing import Any

lazy import torch


class _PatchingFinder:
    """A `sys.meta_path` entry that applies the patches and leaves the import itself to the other finders."""

    def find_spec(self, name: str, *_: Any) -> None:
        if name in ("geoopt", "torch_geometric"):
            _patch_jit_script()
        elif name == "torch_geometric.nn":
            _patch_eval_type()


def install_import_hook() -> None:
    sys.meta_path.insert(0, _PatchingFinder())


def _patch_jit_script() -> None:
    """Both libraries apply `torch.jit.script` at import. torch has removed it; the functions run eagerly."""
    vars(torch.jit).setdefault("script", lambda function: function)


def _patch_eval_type() -> None:
    """`MessagePassing` resolves annotations with a private function of `typing` whose signature changed."""
    inspector: Any = importlib.import_module("torch_geometric.inspector")
    try:
        inspector.eval_type("int", {})
    except TypeError:
        inspector.eval_type = _evaluate_annotation


def _evaluate_annotation(annotation: Any, namespace: dict[str, Any]) -> Any:
    holder = type("Holder", (), {"__annotations__": {"value": annotation}})
    return typing.get_type_hints(holder, namespace, {})["value"]
