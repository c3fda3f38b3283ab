"""Benchmarks: grids of runs, their records, and the tables and figures of the results."""

from hyperea.experiments.api import benchmark
from hyperea.experiments.plan import Experiment, Grid, load_experiments

__all__ = ["Experiment", "Grid", "benchmark", "load_experiments"]
