"""Reference implementation of GEA-H in geoopt, with one vector per edge, for tests and benchmarks."""

import torch
from torch.nn.functional import leaky_relu, normalize
from torch_geometric.utils import softmax

from hyperea.nn.layers.mappings import rotate


def apply_linear(layer, ball, x):
    return ball.mobius_add(ball.expmap0(ball.logmap0(x) @ layer.weight.T), layer.bias)


def apply_attention(layer, ball, h, edge_index):
    j, i = edge_index
    tangent = ball.logmap0(h)
    scores = tangent[j] @ layer.neighbor_score
    if layer.self_score is not None:
        scores = leaky_relu(scores + layer.self_score(tangent[i])[:, 0], layer.negative_slope)
    messages = softmax(scores, i, num_nodes=len(h))[:, None] * ball.logmap(h[i], h[j])
    neighborhood = ball.expmap(h, torch.zeros_like(h).index_add(0, i, messages))
    return apply_linear(layer.linear, ball, ball.mobius_add(h, neighborhood))


def compute_loss(model):
    ball = model.curvature.manifold
    h = ball.expmap0(model.x)
    for layer in model.layers:
        h = apply_attention(layer, ball, h, model.edge_index.as_tensor())
    if model.hparams.output_norm is not None:
        h = ball.expmap0(model.hparams.output_norm * normalize(h))
    source, target = h.split(model.task.sizes)
    source = rotate(source, apply_linear(model.mapping.angles, ball, source))
    left, right = source[model.links[:, 0]], target[model.links[:, 1]]
    threshold = ball.dist(left, right)[:, None] + model.hparams.margin
    to_targets = ball.dist(left[:, None], target[model.negative_targets.lists.long()])
    to_sources = ball.dist(right[:, None], source[model.negative_sources.lists.long()])
    return ((threshold - to_targets).relu().mean() + (threshold - to_sources).relu().mean()) / 2
