"""A network of one hidden layer with a linear skip connection, and its optimizer.

scikit-learn's classifier takes no per-example offsets, and importing it would add over 1 s to each run.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hyperea.utils.arrays import Floats, Ints, Mask

HIDDEN_UNITS, LEARNING_RATE = 32, 0.007


class ResidualMlp(NamedTuple):
    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    linear_weights: Floats
    bias: Floats

    @classmethod
    def create_zero_function(cls, input_count: int, rng: np.random.Generator) -> ResidualMlp:
        """Return a network with random hidden weights whose output is 0 for every input."""
        hidden_weights = rng.normal(0, input_count**-0.5, (input_count, HIDDEN_UNITS)).astype(np.float32)
        sizes = HIDDEN_UNITS, HIDDEN_UNITS, input_count, 1
        return cls(hidden_weights, *(np.zeros(size, np.float32) for size in sizes))

    def select_inputs(self, indices: Ints) -> ResidualMlp:
        """Return the network whose i-th input is this one's `indices[i]`; -1 adds one with zero weights."""
        return self._replace(
            hidden_weights=np.pad(self.hidden_weights, ((0, 1), (0, 0)))[indices],
            linear_weights=np.pad(self.linear_weights, (0, 1))[indices],
        )

    def forward(self, x: Floats) -> tuple[Floats, Floats]:
        """Return the outputs and the hidden activations for x [examples, inputs]."""
        hidden = np.maximum(x @ self.hidden_weights + self.hidden_biases, 0)
        return hidden @ self.output_weights + x @ self.linear_weights + self.bias, hidden

    def compute_gradients(
        self, x: Floats, offsets: Floats, labels: Mask, weights: Floats
    ) -> Sequence[Floats]:
        """Return each parameter's gradient of the log loss of output + `offsets`, summed with `weights`."""
        outputs, hidden = self.forward(x)
        errors = (expit(offsets + outputs) - labels) * weights
        hidden_errors = errors[:, None] * self.output_weights * (hidden > 0)
        return x.T @ hidden_errors, hidden_errors.sum(axis=0), errors @ hidden, errors @ x, errors.sum()

    def compute_slopes(self, x: Floats) -> tuple[float, Floats]:
        """Return the output at 0, and slopes [inputs, examples] of the hidden layer from 0 to x.

        With `linear_weights`, the slopes times x sum to the change of the output (DeepLIFT's rescale rule).
        """
        inputs, at_zero = x @ self.hidden_weights, np.maximum(self.hidden_biases, 0)
        changes = np.maximum(inputs + self.hidden_biases, 0) - at_zero
        slopes = self.hidden_weights @ (self.output_weights * changes / np.where(inputs == 0, 1, inputs)).T
        return float(at_zero @ self.output_weights + self.bias[0]), slopes


def run_adam(
    network: ResidualMlp,
    compute_gradients: Callable[[ResidualMlp, Ints], Sequence[Floats]],
    batches: Ints,
    weight_decay: float,
) -> ResidualMlp:
    """Return a copy of `network` after a step on each of `batches`. The rate decays in the second half."""
    network = ResidualMlp(*(parameter.copy() for parameter in network))
    means, squares = ([np.zeros_like(parameter) for parameter in network] for _ in range(2))
    for step, batch in enumerate(batches, 1):
        decay = min(1, 2 * (1 - step / (len(batches) + 1)))
        rate = LEARNING_RATE * decay * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        gradients = compute_gradients(network, batch)
        for parameter, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            gradient = gradient + weight_decay * parameter * (parameter.size > 1)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            parameter -= rate * mean / (np.sqrt(square) + 1e-8)
    return network
