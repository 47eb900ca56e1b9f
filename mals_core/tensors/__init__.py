"""Recipes for tensors with known factors."""

from .drawn import Fluorescence, RandomTensor
from .paper import PaperTensor, paper_angle, paper_margin, paper_tensor
from .recipe import NOISE_HELP, Given, Recipe

__all__ = [
    "NOISE_HELP",
    "Fluorescence",
    "Given",
    "PaperTensor",
    "RandomTensor",
    "Recipe",
    "paper_angle",
    "paper_margin",
    "paper_tensor",
]  # fmt: skip
