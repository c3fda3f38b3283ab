"""The log odds that a pair matches: a fixed linear prior, plus a correction learned on these graphs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from hyperea.matching.scoring.feature_matrix import FeatureMatrix
from hyperea.matching.scoring.residual_mlp import ResidualMlp, run_adam
from hyperea.matching.types import FeatureValues
from hyperea.utils.arrays import Floats, Mask

PRIOR_BIAS = -4.5
BATCH_SIZE, PAIRS_PER_CHUNK = 512, 2**14
FIRST_FIT_STEPS, REFIT_STEPS = 150, 100
# The penalty on the correction, in units of training examples.
L2_PENALTY, STRONG_L2_PENALTY_PER_LINK = 4.0, 1 / 60


@dataclass(frozen=True)
class PairScorer:
    """Scores a `FeatureMatrix`.

    Attributes:
        network: The correction; None until the first fit.
        input_keys: The column of each of its inputs. Any other column has only its prior weight.
    """

    network: ResidualMlp | None = None
    input_keys: tuple[str, ...] = ()
    l2_penalty: float = L2_PENALTY
    refit_steps: int = REFIT_STEPS

    @property
    def is_fitted(self) -> bool:
        return self.network is not None

    def increase_regularization(self, training_link_count: int) -> PairScorer:
        """Return a scorer that fits longer under a stronger penalty, as weak evidence overfits."""
        penalty = max(L2_PENALTY, STRONG_L2_PENALTY_PER_LINK * training_link_count)
        return replace(self, l2_penalty=penalty, refit_steps=2 * REFIT_STEPS)

    def compute_log_odds(self, features: FeatureMatrix) -> Floats:
        log_odds = PRIOR_BIAS + features.prior_weights @ features.values
        if network := self._get_network(features):
            for start in range(0, len(log_odds), PAIRS_PER_CHUNK):
                chunk = slice(start, start + PAIRS_PER_CHUNK)
                log_odds[chunk] += network.forward(features.values[:, chunk].T)[0]
        return np.asarray(log_odds)

    def fit(
        self, features: FeatureMatrix, offsets: Floats, is_match: Mask, rng: np.random.Generator
    ) -> PairScorer:
        """Return the scorer trained further on the log loss of its log odds plus the fixed `offsets`."""
        x, example_count = np.ascontiguousarray(features.values.T), len(is_match)
        network = self._get_network(features) or ResidualMlp.create_zero_function(x.shape[1], rng)
        fixed_log_odds = (PRIOR_BIAS + x @ features.prior_weights + offsets).astype(np.float32)
        # Importance sampling: most pairs are easy non-matches, which are drawn less often.
        probabilities = expit(self.compute_log_odds(features) + offsets)
        rates = np.where(is_match, 1, np.clip(5 * probabilities, 0.03, 1)).astype(np.float64)
        weights = (rates.mean() / rates / BATCH_SIZE).astype(np.float32)
        step_count = self.refit_steps if self.is_fitted else FIRST_FIT_STEPS
        network = run_adam(
            network,
            lambda current, batch: current.compute_gradients(
                x[batch], fixed_log_odds[batch], is_match[batch], weights[batch]
            ),
            rng.choice(example_count, (step_count, BATCH_SIZE), p=rates / rates.sum()),
            self.l2_penalty / example_count,
        )
        return replace(self, network=network, input_keys=features.keys)

    def compute_contributions(self, features: FeatureMatrix) -> tuple[float, FeatureValues]:
        """Return the log odds of a pair without evidence, and each feature's contribution to each pair."""
        slopes, base = features.prior_weights[:, None], PRIOR_BIAS
        if network := self._get_network(features):
            output_at_zero, hidden_slopes = network.compute_slopes(features.values.T)
            slopes, base = slopes + network.linear_weights[:, None] + hidden_slopes, base + output_at_zero
        contributions: FeatureValues = {}
        for column, values in zip(features.columns, slopes * features.values, strict=True):
            contributions[column.feature] = contributions.get(column.feature, 0) + values
        return base, contributions

    def _get_network(self, features: FeatureMatrix) -> ResidualMlp | None:
        """Return the network with its inputs in the order of `features`."""
        if self.network is None or self.input_keys == features.keys:
            return self.network
        indices = {key: index for index, key in enumerate(self.input_keys)}
        return self.network.select_inputs(np.array([indices.get(key, -1) for key in features.keys]))
