"""Knowledge graphs, links, readers and datasets."""

from hyperea.graphs.datasets import Dataset, open_dataset
from hyperea.graphs.generator import generate
from hyperea.graphs.graph import KnowledgeGraph
from hyperea.graphs.loading import load_graph, read_graph
from hyperea.graphs.log import ReadLog
from hyperea.graphs.options import ReadOptions
from hyperea.graphs.pair import GraphPair, Split, resolve_links, split_links
from hyperea.graphs.readers.links import LinkList, read_links

__all__ = [
    "Dataset",
    "GraphPair",
    "KnowledgeGraph",
    "LinkList",
    "ReadLog",
    "ReadOptions",
    "Split",
    "generate",
    "load_graph",
    "open_dataset",
    "read_graph",
    "read_links",
    "resolve_links",
    "split_links",
]
