"""Which labels the scorer trains on."""

from dataclasses import replace

import numpy as np

from hyperea.matching.pairs import PairSet
from hyperea.matching.types import LabeledPairs, TrainedModel

MAX_TRAINING_LINKS, MAX_HELD_OUT_LINKS = 3000, 1500
# With fewer training links, the prior is more accurate than the trained scorer.
MIN_TRAINING_LINKS = 60
# Known links that train the scorer are no structural evidence, or they would be easier than other links.
HELD_OUT_FRACTION = 0.5
# With this many links that a trained model has not seen, the scorer trains only on them, and so can learn
# the model's weight.
MIN_UNSEEN_LINKS = 300


def split_labels(labels: LabeledPairs, model: TrainedModel | None, rng: np.random.Generator) -> LabeledPairs:
    """Return `labels` with a sample of known links and reliable pseudo-labels marked for training."""
    known, reliable = labels.known, labels.pairs[labels.is_reliable & ~labels.is_known]
    known_count = len(known)
    if model:
        unseen = [links[~model.was_trained_on(links)] for links in (known, reliable)]
        if sum(map(len, unseen)) >= MIN_UNSEEN_LINKS:
            known, reliable = unseen
    # With many pseudo-labels, the structural features need none of the known links.
    fraction = HELD_OUT_FRACTION if len(reliable) < len(known) else 1
    held_out = known.draw_sample(min(int(fraction * known_count), MAX_HELD_OUT_LINKS), rng)
    training = PairSet.union(held_out, reliable.draw_sample(MAX_TRAINING_LINKS - len(held_out), rng))
    return replace(labels, is_training=labels.pairs.is_in(training) & (len(training) >= MIN_TRAINING_LINKS))
