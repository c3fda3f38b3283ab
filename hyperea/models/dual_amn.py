"""Dual-AMN: Mao et al., "Boosting the Speed of Entity Alignment 10×: Dual Attention Matching Network with
Normalized Hard Sample Mining", 2021."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from hyperea.geometry import Cosine
from hyperea.models.base import Embeddings
from hyperea.models.schedule import Phase, ScheduledModel
from hyperea.models.task import Task
from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.dropout import dropout
from hyperea.nn.layers.reflection import ReflectionChannel, RelationalGraph
from hyperea.nn.layers.tables import normalize_rows
from hyperea.nn.losses.logsumexp import compute_standardized_loss
from hyperea.nn.proposals import PseudoLabelStore
from hyperea.nn.triples import add_inverse_triples
from hyperea.ranking.scores import Csls, UnitCosineScores
from hyperea.ranking.search import find_mutual_best

INITIAL_BOUND = 0.05


class DualAmn(ScheduledModel):
    """Two channels of reflection attention, whose inputs are a node's neighbors and its relations.

    Every step encodes the whole graph. After `supervised_epochs`, each round first adds the mutual nearest
    neighbors by CSLS to the links.

    Args:
        dim: The dimension of a layer. The output has 2·(layers + 1) times as many columns.
        layers: Layers of attention.
        proxies: Proxy vectors in a channel.
        dropout: The dropout probability of the output.
        margin: The required difference in squared distance between a negative and the counterpart.
        sharpness: The factor on the standardized scores in the log-sum-exp.
        negatives: The number of nearest negatives in the log-sum-exp.
        supervised_epochs: Epochs on the training links alone.
        round_epochs: Epochs in each round of self-training after them.
        batch_size: Links per step.
        lr: The learning rate of RMSprop.
    """

    def __init__(
        self,
        dim: int = 128,
        layers: int = 2,
        proxies: int = 64,
        dropout: float = 0.3,
        margin: float = 1.0,
        sharpness: float = 30.0,
        negatives: int = 32,
        supervised_epochs: int = 20,
        round_epochs: int = 5,
        batch_size: int = 1024,
        lr: float = 0.005,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(
            positive=(
                "dim",
                "layers",
                "proxies",
                "sharpness",
                "negatives",
                "round_epochs",
                "batch_size",
                "lr",
            ),
            fractions=("dropout",),
        )

    @property
    def evidence(self) -> list[str]:
        return ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        options, node_count, edges = self.options, sum(task.sizes), add_inverse_triples(task.triples)
        (heads, relations, tails), self_indices = edges.T, torch.arange(node_count)
        relation_count = int(relations.max()) + 1
        self.link_store, self.graph = (
            PseudoLabelStore(task.linked_nodes, task.sizes),
            RelationalGraph(edges, node_count),
        )
        self.neighbor_mean = Adjacency(
            torch.cat([heads, self_indices]), torch.cat([tails, self_indices]), (node_count, node_count)
        ).normalize_by_row()
        self.incoming_relations = Adjacency(tails, relations, (node_count, relation_count)).normalize_by_row()
        self.entities, self.relations = (
            nn.Parameter(torch.empty(rows, options.dim).uniform_(-INITIAL_BOUND, INITIAL_BOUND))
            for rows in (node_count, relation_count)
        )
        self.channels = nn.ModuleList(
            ReflectionChannel(options.dim, options.layers, options.proxies) for _ in range(2)
        )

    def create_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.RMSprop(self.parameters(), self.options.lr, alpha=0.9, eps=1e-7)

    def encode(self) -> Tensor:
        directions = self.graph.compute_directions(self.relations)
        inputs = self.neighbor_mean(self.entities), self.incoming_relations(self.relations)
        return torch.cat(
            [channel(x, self.graph, directions) for channel, x in zip(self.channels, inputs, strict=True)], 1
        )

    def embed(self) -> Embeddings:
        return self.placed(self.encode(), Cosine())

    @torch.no_grad()
    def on_train_epoch_start(self) -> None:
        self_training_epoch = self.current_epoch - self.options.supervised_epochs
        sources, targets = self.link_store.find_unlinked_nodes()
        if (
            self_training_epoch >= 0
            and self_training_epoch % self.options.round_epochs == 0
            and len(sources)
            and len(targets)
        ):
            points = normalize_rows(self.encode())
            scores = Csls(UnitCosineScores, points[sources], points[targets])
            counterparts = find_mutual_best(map(scores.compute_exact, scores.iterate_blocks()))[0][
                : len(sources)
            ]
            self.link_store.add(
                sources[counterparts >= 0], targets[counterparts[counterparts >= 0] - len(sources)]
            )
            self.distributed_context.broadcast_state(self.link_store)

    def get_phases(self) -> dict[str, Phase]:
        return {"links": self.iterate_link_losses}

    def iterate_link_losses(self) -> Iterator[Tensor]:
        options = self.options
        for batch in self.iterate_batches(self.link_store.get_links()):
            points = dropout(self.encode(), options.dropout, self.generator)
            yield compute_standardized_loss(
                points, batch, options.margin, options.sharpness, options.negatives
            )
            del points  # Free the memory before the next forward pass.
