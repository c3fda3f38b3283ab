"""Upgrades of checkpoints and run configs that an earlier release wrote."""

import re
from dataclasses import dataclass
from typing import Any

GEA_H = ("hyperea.models.GeaH", "hyperea.models.gea_h.GeaH")
# A run's config lists every argument of its model, so these without `output_norm` identify format 1.
GEA_H_ARGUMENTS_V1 = {"inputs", "input_dim", "input_norm", "self_loops", "mine_every", "learn_curvature"}


@dataclass(frozen=True)
class KeyMigration:
    """The `state_dict` keys of one model class, and of its subclasses, that format 2 renames.

    Reading a checkpoint must not import the class that it names, so the class is recognized by its contents.

    Attributes:
        signature: Keys of `state_dict` or `hyper_parameters` that together identify the class in format 1.
        renames: Maps a regular expression for the leading components of a key to their replacement.
    """

    signature: set[str]
    renames: dict[str, str]

    def matches(self, checkpoint: dict[str, Any]) -> bool:
        return self.signature <= checkpoint["state_dict"].keys() | checkpoint["hyper_parameters"].keys()

    def rename_key(self, key: str) -> str:
        for pattern, replacement in self.renames.items():
            key = re.sub(rf"^{pattern}(?=\.|$)", replacement, key)
        return key


KEY_MIGRATIONS_V1 = {
    "AliNet": KeyMigration(
        {"rivals.0.lists", "far.weight"}, {"rivals": "negative_miners", "far": "two_hop_attention"}
    ),
    "AttrE": KeyMigration({"described.weight", "characters.weight"}, {"described": "attribute_view"}),
    "BootEA": KeyMigration({"labelled", "snapshot"}, {"labelled": "pseudo_labels"}),
    "DualAmn": KeyMigration({"known.added", "channels.0.proxies"}, {"known": "link_store"}),
    "GeaH": KeyMigration(
        {"wrong_targets.lists", "input_norm"},
        {
            "wrong_targets": "negative_targets",
            "wrong_sources": "negative_sources",
            r"(layers\.\d+)\.neighbour_score": r"\1.neighbor_score",
            r"(layers\.\d+)\.own_score": r"\1.self_score",
        },
    ),
    "GeaHPlus": KeyMigration(
        {"known.added", "joining", "log_gains"},
        {"known": "link_store", "joining": "output_projection", "profiles": "relation_embeddings"},
    ),
    "HighwayModel": KeyMigration({"rivals.lists", "names", "gains"}, {"rivals": "nearest_negatives"}),
    "KDCoE": KeyMigration({"proposed", "matrix", "text_steps"}, {"proposed": "pseudo_labels"}),
    "LightEA": KeyMigration({"known.added", "label_dim"}, {"known": "link_store"}),
    "MultiKE": KeyMigration(
        {"described.weight", "combined.weight"},
        {"described": "attribute_view", r"encoders\.own": "encoders.attribute_view"},
    ),
    "Sea": KeyMigration(
        {"there", "back", "round_trip_weight"}, {"there": "source_to_target", "back": "target_to_source"}
    ),
}


def migrate_checkpoint(checkpoint: dict[str, Any]) -> None:
    """Upgrade `checkpoint` in place to the current format version."""
    record = checkpoint["hyperea"]
    if record["format_version"] != 1:
        return
    if KEY_MIGRATIONS_V1["GeaH"].matches(checkpoint):
        checkpoint["hyper_parameters"]["output_norm"] = None  # Format 1 did not normalize the output.
    for migration in [migration for migration in KEY_MIGRATIONS_V1.values() if migration.matches(checkpoint)]:
        checkpoint["state_dict"] = {
            migration.rename_key(key): value for key, value in checkpoint["state_dict"].items()
        }
    record |= {"format_version": 2, "unsaved_arguments": []}


def get_config_migration(config: dict[str, Any]) -> list[str]:
    """Return the command-line options that make a `config.yaml` of format 1 repeat its run."""
    match config:
        case {"model": {"class_path": class_path, "init_args": dict(arguments)}} if (
            class_path in GEA_H and arguments.keys() >= GEA_H_ARGUMENTS_V1 and "output_norm" not in arguments
        ):
            return ["--model.output_norm=null"]
    return []
