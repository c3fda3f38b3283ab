"""GEA-H's layer stack, with full-graph, blockwise and sampled forward passes."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding
from torch_geometric import EdgeIndex

from hyperea.geometry import Ball
from hyperea.nn.distributed import DistributedContext
from hyperea.nn.sampling.blocks import Block

NODES_PER_BLOCK = 2**12


class AttentionStack(nn.ModuleList):
    """Each `encode_*` method maps the tangent vectors `x` of all nodes to points in the ball."""

    def encode_full_graph(self, x: Tensor, graph: EdgeIndex, ball: Ball) -> Tensor:
        for layer in self:
            x = self._apply_layer(layer, x, graph, ball)
        return x

    def encode_in_blocks(
        self, x: Tensor, graph: EdgeIndex, ball: Ball, context: DistributedContext
    ) -> Tensor:
        """Return the full-graph result, computed blockwise per layer. Gradients do not cross ranks."""
        nodes = torch.arange(len(x), device=x.device)
        for layer in self:
            x = context.map_sharded(nodes, partial(self._compute_layer_outputs, layer, x, graph, ball))
        return x

    def encode_sampled(
        self,
        x: Tensor,
        graph: EdgeIndex,
        ball: Ball,
        nodes: Tensor,
        max_neighbors: int,
        generator: torch.Generator,
    ) -> Tensor:
        """Return the points of the distinct `nodes`, sampling at most `max_neighbors` per node and layer."""
        blocks: list[Block] = []
        for _ in self:
            blocks.insert(0, Block.from_receivers(nodes, graph, max_neighbors, generator))
            nodes = blocks[0].nodes
        x = embedding(nodes, x)
        for layer, block in zip(self, blocks, strict=True):
            x = self._apply_layer(layer, x, block.edge_index, ball)
        return x

    def _compute_layer_outputs(
        self, layer: nn.Module, x: Tensor, graph: EdgeIndex, ball: Ball, nodes: Tensor
    ) -> Tensor:
        blocks = (Block.from_receivers(part, graph) for part in nodes.split(NODES_PER_BLOCK))
        return torch.cat(
            [self._apply_layer(layer, embedding(b.nodes, x), b.edge_index, ball) for b in blocks]
        )

    def _apply_layer(self, layer: nn.Module, x: Tensor, edge_index: Tensor, ball: Ball) -> Tensor:
        return layer(x, edge_index, ball, as_tangent=layer is not self[-1])
