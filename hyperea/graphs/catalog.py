"""Benchmarks that are downloaded by name."""

import logging
import re
import zipfile
from dataclasses import dataclass

lazy import pooch

from hyperea.graphs.readers.files import Location
from hyperea.utils.errors import InputError
from hyperea.utils.storage import get_cache_directory

logger = logging.getLogger("hyperea")


@dataclass(frozen=True)
class Release:
    directory: str
    url: str
    sha512: str


RELEASES = {
    "openea": Release(
        "OpenEA_dataset_v1.1",
        "https://www.dropbox.com/s/nzjxbam47f9yk3d/OpenEA_dataset_v1.1.zip?dl=1",
        "b7d1465c60130a02e9eec85e43841bb2d777fd2d13133f06c29d5507bc12cb29"
        "ebec1065319a5d746fe261ee459dba7c16d61095d7cc7038274dc63932e93029",
    ),
    "openea2": Release(
        "OpenEA_dataset_v2.0",
        "https://ndownloader.figshare.com/files/34234391",
        "c1589f185f86e05c497de147b4d6c243c66775cb4b50c6b41ecc71b36cfafb4c"
        "9f86fbee94e1e78a7ee056dd69df1ce3fc210ae07dc64955ad2bfda7450545ef",
    ),
}
DATASET_NAME = re.compile(r"(EN_FR|EN_DE|D_W|D_Y)_(15|100)K_V[12]")


def is_in_catalog(name: str) -> bool:
    return "/" in name and name.partition("/")[0].lower() in RELEASES


def fetch_dataset(name: str) -> Location:
    """Return the directory of a dataset such as `openea/EN_FR_15K_V1`, inside its release's cached zip."""
    prefix, _, dataset_name = name.partition("/")
    release, dataset_name = RELEASES[prefix.lower()], dataset_name.upper()
    if not DATASET_NAME.fullmatch(dataset_name):
        raise InputError(
            f"The catalog has no {name}. It has {prefix}/{{EN_FR,EN_DE,D_W,D_Y}}_{{15K,100K}}_{{V1,V2}}."
        )
    archive = get_cache_directory("datasets") / f"{release.directory}.zip"
    if not archive.exists():
        logger.info(f"Downloading {release.url} to {archive}")
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(release.url, f"sha512:{release.sha512}", archive.name, archive.parent)
    except (OSError, ValueError) as error:
        failure = f"the download failed ({getattr(error, 'strerror', None) or type(error).__name__})"
        cause = "its checksum does not match" if type(error) is ValueError else failure
        raise InputError(
            f"Cannot get {name}: {cause}. Download {release.url} manually, then pass the path of "
            f"its directory {dataset_name} instead of the name, or save the zip as {archive}."
        ) from error
    return zipfile.Path(archive, f"{release.directory}/{dataset_name}/")
