"""One LightningModule for each method."""

from hyperea.models.alinet import AliNet
from hyperea.models.attre import AttrE
from hyperea.models.base import AlignmentModel, Embeddings
from hyperea.models.bootea import BootEA
from hyperea.models.dual_amn import DualAmn
from hyperea.models.gcn_align import GcnAlign
from hyperea.models.gea_h import GeaH
from hyperea.models.gea_h_plus import GeaHPlus
from hyperea.models.hyperka import HyperKA
from hyperea.models.imuse import Imuse
from hyperea.models.iptranse import IPTransE
from hyperea.models.jape import Jape
from hyperea.models.kdcoe import KDCoE
from hyperea.models.lightea import LightEA
from hyperea.models.mtranse import MTransE
from hyperea.models.multike import MultiKE
from hyperea.models.names import Names
from hyperea.models.rdgcn import Rdgcn
from hyperea.models.rnm import Rnm
from hyperea.models.rsn4ea import Rsn4EA
from hyperea.models.sea import Sea
from hyperea.models.task import Task
from hyperea.models.transe import TransE

__all__ = [
    "AliNet",
    "AlignmentModel",
    "AttrE",
    "BootEA",
    "DualAmn",
    "Embeddings",
    "GcnAlign",
    "GeaH",
    "GeaHPlus",
    "HyperKA",
    "IPTransE",
    "Imuse",
    "Jape",
    "KDCoE",
    "LightEA",
    "MTransE",
    "MultiKE",
    "Names",
    "Rdgcn",
    "Rnm",
    "Rsn4EA",
    "Sea",
    "Task",
    "TransE",
]
