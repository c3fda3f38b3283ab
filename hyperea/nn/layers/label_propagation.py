"""LightEA's label propagation."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from hyperea.nn.adjacency import Adjacency
from hyperea.nn.triples import add_inverse_triples

SELF_LOOP_WEIGHT, SLICE_WIDTH = 2.0, 16


class LabelPropagation(nn.Module):
    """Propagates a random label from each link, then sketches Σ relation ⊗ neighbor for each node.

    Every triple is an edge in each direction, and an inverse is a separate relation.
    """

    def __init__(self, triples: Tensor, node_count: int) -> None:
        super().__init__()
        heads, relations, tails = add_inverse_triples(triples).T
        relation_count, self_indices = int(relations.max()) + 1, torch.arange(node_count)
        weights = torch.cat([torch.ones(len(heads)), SELF_LOOP_WEIGHT * heads.bincount(minlength=node_count)])
        self.propagation_matrix = Adjacency(
            torch.cat([heads, self_indices]),
            torch.cat([tails, self_indices]),
            (node_count, node_count),
            weights,
        )
        self.outgoing_relations = Adjacency(relations, heads, (relation_count, node_count))
        self.incoming_relations = Adjacency(tails, relations, (node_count, relation_count))
        self.neighbors = Adjacency(heads, tails, (node_count, node_count))
        self.relations_of_pair = Adjacency(
            self.neighbors.edge_indices, relations, (len(self.neighbors.weights), relation_count)
        )

    @torch.no_grad()
    def forward(
        self, links: Tensor, label_dim: int, hops: int, dim: int, generator: torch.Generator
    ) -> Tensor:
        """Return unit vectors [nodes, dim], zero for unreached nodes. `generator` must be on the CPU."""
        template = self.propagation_matrix.weights

        def sample_unit_vectors(count: int, width: int) -> Tensor:
            return normalize(torch.randn(count, width, generator=generator)).to(template)

        entities, relations = self._propagate_labels(links, sample_unit_vectors(len(links), label_dim), hops)
        # The paper reprojects the node labels for each output slice. Their coordinates are already random,
        # so each slice takes the next columns unchanged, cycling through the hops.
        slices = [
            part
            for parts in zip(*(layer.split(SLICE_WIDTH, 1) for layer in entities), strict=True)
            for part in parts
        ]
        sketch = template.new_empty(len(entities[0]), dim)
        outputs = sketch.split(SLICE_WIDTH, 1)
        channels = sample_unit_vectors(len(outputs), relations.shape[1]) @ relations.T
        for index, (output, channel) in enumerate(zip(outputs, channels, strict=True)):
            pairs = self.relations_of_pair
            weights = pairs.edges.sum_scalars(channel[pairs.edges.columns])
            output.copy_(self.neighbors.edges.sum(weights, slices[index % len(slices)])[:, : output.shape[1]])
        return normalize(sketch, out=sketch)

    def _propagate_labels(self, links: Tensor, labels: Tensor, hops: int) -> tuple[list[Tensor], Tensor]:
        """Return the node labels per hop, jointly normalized, and the concatenated relation labels."""
        start = labels.new_zeros(self.propagation_matrix.shape[0], labels.shape[1])
        entities = [normalize(start.index_add_(0, links.T.flatten(), labels.repeat(2, 1)), out=start)]
        relations: list[Tensor] = []
        for _ in range(hops):
            aggregated = self.propagation_matrix(entities[-1])
            if relations:
                aggregated += self.incoming_relations(relations[-1])
            relations.append(normalize(self.outgoing_relations(entities[-1])))
            entities.append(normalize(aggregated, out=aggregated))
        lengths = torch.stack([layer.norm(dim=1) for layer in entities]).norm(dim=0).clamp_min(1)
        return [layer.div_(lengths[:, None]) for layer in entities], normalize(torch.cat(relations, 1))
