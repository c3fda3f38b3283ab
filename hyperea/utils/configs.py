"""The configs bundled with the package."""

from pathlib import Path
from typing import Any

import yaml

from hyperea.utils.errors import InputError


def find_config(name: str, kind: str = "") -> Path:
    """Return the path `name` if it is a file, else that of the bundled config `configs/{kind}/{name}`."""
    if Path(name).is_file():
        return Path(name)
    bundled = list_bundled_configs(kind)
    key = name.removeprefix("configs/").removeprefix(f"{kind}/").removesuffix(".yaml")
    if key not in bundled:
        raise InputError(f"There is no config {name}. Give a YAML file or one of: {', '.join(bundled)}.")
    return bundled[key]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = yaml.safe_load(file)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must contain a YAML mapping, such as `models: [gea_h]`.")
    return content


def list_bundled_configs(kind: str = "") -> dict[str, Path]:
    package = Path(__file__).parent.parent
    directory = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted((directory / kind).glob("*.yaml"))}
