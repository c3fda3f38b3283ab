"""The default aligner's accuracy, time and memory on the public benchmarks, through the command.

Run from the checkout: python -m benchmarks.aligner DIRECTORY [ENCODER]
DIRECTORY contains the OpenEA 15K V1 zips, DBP15K_zh_en.zip, and rdf/{person1,restaurants,anatomy}.zip.
"""

import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import hyperea
from benchmarks.timing import run_command
from hyperea.graphs import GraphPair, KnowledgeGraph, LinkList, ReadLog, open_dataset, read_links
from hyperea.results.metrics import compare_links
from hyperea.utils.arrays import Ints, is_in, to_mask

OAEI = {
    "person1": ("person11.rdf", "person12.rdf", "dataset11_dataset12_goldstandard_person.xml"),
    "restaurants": ("restaurant1.nt", "restaurant2.nt", "restaurant1_restaurant2_goldstandard.rdf"),
    "anatomy": ("mouse.owl", "human.owl", "reference.rdf"),
}


def print_scores(
    label: str, alignment: hyperea.Alignment, gold: LinkList, complete: bool = False, cost: str = ""
) -> None:
    """Print Hits@1 of the top candidates, and F1 and expected calibration error (ten bins) of the links."""
    hits = alignment.with_threshold(0).evaluate(gold)["hits@1"]
    links = alignment.to_frame()
    found = compare_links(links[links.origin != "given"], gold, complete)
    probabilities, correct = found.links.probabilities[found.counted], found.correct[found.counted]
    bins = np.minimum(10 * probabilities, 9).astype(int)
    error = np.abs(np.bincount(bins, probabilities - correct)).sum() / max(len(bins), 1)
    print(
        f"{label:<34} Hits@1 {hits:.4f}  F1 {found.compute_scores()['f1']:.4f}  ECE {error:.3f}  {cost}",
        flush=True,
    )


def to_link_list(pair: GraphPair, links: Ints) -> LinkList:
    return LinkList.from_columns(
        pair.label, pair.source.entities.take(links[:, 0]), pair.target.entities.take(links[:, 1])
    )


def load_pair(path: Path) -> GraphPair:
    dataset = open_dataset(path)
    return dataset.read_pair((dataset.read_graph(1), dataset.read_graph(2)))


def measure_command(label: str, gold: LinkList, *arguments: object) -> None:
    with tempfile.TemporaryDirectory() as directory:
        seconds, gibibytes = run_command("align", *arguments, "-o", f"{directory}/links.tsv")
        alignment = hyperea.Alignment.load(f"{directory}/links.tsv")
    if label == "restaurants":  # Some of its gold targets are not in the graph.
        gold = gold.select(is_in(gold.targets, alignment.result.target.entities))
    print_scores(label, alignment, gold, cost=f"{seconds:.1f} s  {gibibytes:.2f} GiB")


def remove_entities(graph: KnowledgeGraph, entities: Ints) -> KnowledgeGraph:
    is_removed = to_mask(entities, len(graph))
    edges, attributes = graph.relation_triples, graph.attribute_triples
    edges = edges[~is_removed[edges[:, 0]] & ~is_removed[edges[:, 2]]]
    attributes = attributes[~is_removed[attributes[:, 0]]]
    is_retained = to_mask(np.concatenate([edges[:, 0], edges[:, 2], attributes[:, 0]]), len(graph))
    for triples, columns in ((edges, [0, 2]), (attributes, [0])):
        triples[:, columns] = (np.cumsum(is_retained) - 1)[triples[:, columns]]
    retained = graph.entities.filter(is_retained)
    return replace(graph, entities=retained, relation_triples=edges, attribute_triples=attributes)


def reduce_overlap(
    pair: GraphPair, overlap: float
) -> tuple[KnowledgeGraph, KnowledgeGraph, LinkList, LinkList]:
    """Keep the fraction `overlap` of the links, and delete one endpoint of each other link.

    Returns the source graph, the target graph, the remaining seeds and the other remaining links.
    """
    links = np.concatenate([pair.links.train, pair.links.valid, pair.links.test])
    random_values = np.random.default_rng(0).random(len(links))
    source = remove_entities(
        pair.source, links[(random_values >= overlap) & (random_values < (1 + overlap) / 2), 0]
    )
    target = remove_entities(pair.target, links[random_values >= (1 + overlap) / 2, 1])
    seeds, others = (
        part.select(is_in(part.sources, source.entities) & is_in(part.targets, target.entities))
        for part in (to_link_list(pair, rows) for rows in np.split(links, [len(pair.links.train)]))
    )
    return source, target, seeds, others


def main(directory: Path, encoder: str | None = None) -> None:
    for name in ("EN_FR", "EN_DE", "D_W", "D_Y"):
        pair = load_pair(path := directory / f"{name}_15K_V1.zip")
        test = to_link_list(pair, pair.links.test)
        for options in ((), ("--no-seeds",), ("--use", "structure"), ("--use", "names")):
            measure_command(" ".join([name, *options]), test, "--dataset", path, *options)
        with tempfile.TemporaryDirectory() as runs:
            options = (
                "--config=gea_h_plus_structure",
                f"--data.dataset={path}",
                f"--trainer.default_root_dir={runs}",
            )
            print(f"{name}, fitting GEA-H+ on structure: {run_command('fit', *options)[0]:.1f} s")
            options = "--use", "structure", "--embeddings", f"{runs}/lightning_logs/version_0"
            measure_command(f"{name}, structure with GEA-H+", test, "--dataset", path, *options)
        if name in ("EN_FR", "D_W"):
            for count in (10, 100):
                seeds = to_link_list(pair, np.random.default_rng(0).permutation(pair.links.train)[:count])
                print_scores(f"{name}, {count} seeds", hyperea.align(pair.source, pair.target, seeds), test)
            source, target, seeds, others = reduce_overlap(pair, 0.4)
            print_scores(
                f"{name}, partial overlap", hyperea.align(source, target, seeds), others, complete=True
            )
            print(f"{name}, disjoint halves: {len(hyperea.align(*reduce_overlap(pair, 0)[:2]))} links")
    pair = load_pair(path := directory / "DBP15K_zh_en.zip")
    for options in [()] + [("--encoder", encoder)] * bool(encoder):
        measure_command(
            " ".join(["ZH_EN", *options[:1]]),
            to_link_list(pair, pair.links.test),
            "--dataset",
            path,
            *options,
        )
    test = to_link_list(
        pair, open_dataset(path).read_pair((pair.source, pair.target), train_share=0.3).links.test
    )
    measure_command(
        "ZH_EN, 30%, structure", test, "--dataset", path, "--train-share", 0.3, "--use", "structure"
    )
    for name, files in OAEI.items():
        with (
            tempfile.TemporaryDirectory() as temporary_directory,
            zipfile.ZipFile(directory / "rdf" / f"{name}.zip") as archive,
        ):
            source, target, gold = (archive.extract(f"{name}/{file}", temporary_directory) for file in files)
            measure_command(name, read_links(gold, ReadLog()), source, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
