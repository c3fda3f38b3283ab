import json
from pathlib import Path

import torch
from torch.testing import assert_close
from torch_geometric.utils import softmax

import hyperea
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.attention import RelationalMean
from hyperea.nn.layers.hyperbolic import Curvature
from hyperea.nn.triples import add_inverse_triples
from hyperea.results.vectors import Vectors
from tests.helpers import assert_same_with_gradients


def test_the_layer_equals_geoopt():
    torch.manual_seed(0)
    heads, tails = torch.randint(29, (2, 80))
    triples = torch.stack([heads, torch.randint(4, (80,)), tails], 1)[heads != tails]
    heads, relations, tails = add_inverse_triples(triples).T
    graph, layer = Adjacency(heads, tails, (30, 30)).double(), RelationalMean(8).double()
    curvature, v = Curvature(0.7, learned=True).double(), (0.2 * torch.randn(30, 6).double()).requires_grad_()
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    ball, i, j = curvature.manifold, graph.edges.rows, graph.edges.columns
    h, joins = ball.expmap0(v), (i[:, None] == heads) & (j[:, None] == tails)
    scores = (
        joins.double() @ layer.relation_scores[relations]
        + layer.degree_score * i.bincount()[j].double().log()
    )
    steps = torch.zeros_like(h).index_add(
        0, i, softmax(scores, i, num_nodes=30)[:, None] * ball.logmap(h[i], h[j])
    )
    actual, expected = layer(v, graph, relations, curvature()), ball.logmap0(ball.expmap(h, steps))
    inputs = [v, *layer.parameters(), *curvature.parameters()]
    assert_same_with_gradients(actual, expected, inputs, atol=1e-7, rtol=1e-6)
    assert_close(actual[29], v[29])


def test_self_training_improves_hits_and_exports_pseudo_labels(small_pair, run_cli):
    hits, trained = [], []
    for index, options in enumerate([[], ["--model.self_training=false"]]):
        run_cli("fit", "--config", "gea_h_plus", "--data.dataset", small_pair, *options)
        run = Path(f"lightning_logs/version_{index}")
        hits.append(json.loads((run / "metrics.json").read_text())["test"]["hits@1"])
        trained.append(len(Vectors.load(run).trained_links))
    assert hits[0] > max(hits[1], 0.85) and trained[0] > 200 and trained[1] == 54


def test_the_structure_config_reads_no_names_and_serves_the_aligner(small_pair, run_cli):
    for options in ([], ["--data.source_names=none"]):
        run_cli("fit", "--config", "gea_h_plus_structure", "--data.dataset", small_pair, *options)
    runs = [f"lightning_logs/version_{index}" for index in (0, 1)]
    assert_close(*(Vectors.load(run).source for run in runs), atol=0, rtol=0)
    without_model, with_model = (
        hyperea.align(dataset=small_pair, use="structure", embeddings=run, threshold=0).evaluate(
            small_pair / "ent_links"
        )["hits@1"]
        for run in (None, runs[0])
    )
    assert with_model > without_model - 0.02
