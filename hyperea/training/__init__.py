"""Data, ranking and the trainer that every model shares."""

from hyperea.training.callbacks.ranking import Ranking
from hyperea.training.data import AlignmentData
from hyperea.training.loading import load_run
from hyperea.training.prediction import predict_links
from hyperea.training.trainer import AlignmentTrainer

__all__ = ["AlignmentData", "AlignmentTrainer", "Ranking", "load_run", "predict_links"]
