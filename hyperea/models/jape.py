"""JAPE: Sun, Hu and Li, "Cross-lingual Entity Alignment via Joint Attribute-Preserving Embedding", 2017."""

from collections.abc import Iterator

from torch import Tensor
from torch.nn.functional import normalize

from hyperea.models.schedule import Phase
from hyperea.models.task import Task
from hyperea.models.translation import Translation
from hyperea.nn.edges import compute_squared_norms
from hyperea.nn.layers.attribute_profiles import AttributeProfiles

PROFILE_STEPS, SOURCES_PER_STEP = 1000, 1000
# Relative to a source's maximum cosine. No cross-graph pair reaches OpenEA's fixed threshold of 0.95.
COSINE_TOLERANCE = 0.05


class Jape(Translation):
    """Σ f(triple) − α·Σ f(negative), with one row for each linked pair.

    By default this is JAPE as benchmarked, where the attribute loss is never applied. That loss moves an
    unlinked source toward the targets with similar attribute sets, ignoring values.

    Args:
        dim: The embedding dimension.
        negative_weight: α.
        batch_size: Triples per step.
        lr: The learning rate of Adagrad.
        attribute_weight: The weight of the paper's attribute loss, such as 0.001. 0 disables it.
    """

    shares_linked_rows = True

    def __init__(
        self,
        dim: int = 100,
        negative_weight: float = 0.1,
        batch_size: int = 5000,
        lr: float = 0.01,
        attribute_weight: float = 0.0,
    ) -> None:
        super().__init__()
        self.save_hyperparameters()
        self.check_options(fractions=("attribute_weight",))

    @property
    def evidence(self) -> list[str]:
        return ["structure", "attributes"] if self.options.attribute_weight else ["structure"]

    def build(self, task: Task) -> None:
        super().build(task)
        if self.options.attribute_weight:
            attribute_triples, source_attribute_count = task.attribute_triples, len(task.source.attributes)
            self.profiles = AttributeProfiles(
                self.triples.rows, attribute_triples, source_attribute_count, self.options.dim
            )

    def get_phases(self) -> dict[str, Phase]:
        optional = {"skip_gram": self.iterate_skip_gram_losses, "attributes": self.iterate_attribute_losses}
        return {"triples": self.iterate_triple_losses, **(optional if self.options.attribute_weight else {})}

    def iterate_triple_losses(self) -> Iterator[Tensor]:
        for batch in self.iterate_shards(self.triples.triples):
            positive, negative = self.compute_contrastive_energies(batch)
            yield positive.sum() - self.options.negative_weight * negative.sum()

    def iterate_skip_gram_losses(self) -> Iterator[Tensor]:
        for _ in range(0 if self.current_epoch else PROFILE_STEPS):
            yield self.profiles.compute_loss(self.options.batch_size, self.generator)

    def iterate_attribute_losses(self) -> Iterator[Tensor]:
        (sources, targets), profiles = self.find_unlinked_nodes(), self.profiles()
        target_profiles = profiles[targets]
        for batch in self.iterate_shards(sources, len(sources) // SOURCES_PER_STEP):
            cosines = profiles[batch] @ target_profiles.T
            is_similar = (cosines > cosines.amax(1, keepdim=True) - COSINE_TOLERANCE) & (cosines != 0)
            squared_distances = compute_squared_norms(
                self.get_entity_vectors(batch)
                - normalize(is_similar.to(cosines) @ self.get_entity_vectors(targets))
            )
            yield self.options.attribute_weight * squared_distances.sum()
