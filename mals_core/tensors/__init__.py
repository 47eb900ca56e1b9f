"""Recipes for tensors with known factors."""

from .drawn import Fluorescence, RandomTensor
from .paper import PaperTensor, paper_angle, paper_tensor, paper_threshold
from .recipe import NOISE_HELP, Given, Recipe

__all__ = [
    "NOISE_HELP", "Fluorescence", "Given", "PaperTensor", "RandomTensor", "Recipe", "paper_angle",
    "paper_tensor", "paper_threshold",
]  # fmt: skip
