"""Match probabilities from a model's scores, for sources that may have no counterpart."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_softmax, logit, logsumexp
lazy from scipy.optimize import minimize

from hyperea.utils.arrays import Floats, Ints

# The model is fitted on this many of each source's best targets.
CANDIDATE_COUNT = 10
L2_PENALTY = 0.05
PRIOR_ITERATIONS, PRIOR_SAMPLE_SIZE = 200, 2000
SAMPLE_COUNT, THINNING = 32, 20


def estimate_log_odds(scores: Floats, labeled_scores: Floats, labels: Ints) -> Floats:
    """Return the log odds of each candidate against "none of the candidates".

    A conditional logit is fitted on the labeled sources. Its prior is then replaced by the one that best
    explains the unlabeled sources, of which any fraction may be dangling.

    Args:
        scores: [unlabeled sources, k], in descending order in each row.
        labeled_scores: [labeled sources, k], from the same search.
        labels: For each labeled source, the column of its counterpart, or -1 if that is not in its row.
    """
    labeled_scores = labeled_scores[:, :CANDIDATE_COUNT]
    labels = np.where(labels < CANDIDATE_COUNT, labels, -1)
    center, scale = labeled_scores[:, 0].mean(), max(float(labeled_scores.std()), 1e-12)

    def compute_logits(weights: Floats, rows: Floats) -> Floats:
        rows = (rows - center) / scale
        # The weaker candidates measure how dense the space is around the source.
        density = rows[:, :CANDIDATE_COUNT][:, -(CANDIDATE_COUNT // 2) :].mean(axis=1, keepdims=True)
        return np.asarray(np.exp(weights[0]) * rows + weights[1] * density + weights[2])

    def compute_loss(weights: Floats) -> float:
        log_probabilities = log_softmax(np.pad(compute_logits(weights, labeled_scores), ((0, 0), (0, 1))), 1)
        return float(L2_PENALTY * weights @ weights - log_probabilities[np.arange(len(labels)), labels].sum())

    # With few labeled sources the weights are uncertain, so the probabilities are averaged over them.
    samples = _sample_posterior(compute_loss)
    labeled_prior = logit(((labels >= 0).sum() + 1) / (len(labels) + 2))
    log_sums = np.full((len(scores), scores.shape[1] + 1), -np.inf)
    for weights in samples:
        logits = compute_logits(weights, scores) - labeled_prior
        sample = logits[:: max(len(logits) // PRIOR_SAMPLE_SIZE, 1), :CANDIDATE_COUNT]
        logits += _estimate_prior(logsumexp(sample, axis=1))
        log_sums = np.logaddexp(log_sums, log_softmax(np.pad(logits, ((0, 0), (0, 1))), 1))
    return np.asarray(log_sums[:, :-1] - log_sums[:, -1:])


def _sample_posterior(compute_loss: Callable[[Floats], float]) -> list[Floats]:
    """Return weights drawn from exp(-loss) by the Metropolis algorithm, starting at the minimum."""
    rng, optimum = np.random.default_rng(0), minimize(compute_loss, np.zeros(3))
    weights, loss, chain = optimum.x, optimum.fun, []
    for step in rng.multivariate_normal(
        np.zeros(3), optimum.hess_inv, SAMPLE_COUNT * THINNING, check_valid="ignore"
    ):
        if (proposed_loss := compute_loss(weights + step)) < loss + rng.exponential():
            weights, loss = weights + step, proposed_loss
        chain.append(weights)
    return chain[THINNING - 1 :: THINNING]


def _estimate_prior(log_likelihood_ratios: Floats) -> float:
    """Return the prior log odds by expectation maximization, with one pseudo-count for each class."""
    prior = 0.0
    for _ in range(PRIOR_ITERATIONS):
        prior = logit((expit(log_likelihood_ratios + prior).sum() + 1) / (len(log_likelihood_ratios) + 2))
    return prior
