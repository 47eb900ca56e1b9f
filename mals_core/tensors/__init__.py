"""Recipes for tensors with known factors."""

from .drawn import Fluorescence, RandomTensor
from .gallery import GALLERY, Challenge
from .hard import (
    Collinear,
    Degenerate,
    FourWay,
    GappedSpectra,
    MatrixProduct,
    Overcomplete,
    WeakComponent,
)
from .paper import PaperTensor, paper_angle, paper_margin, paper_tensor
from .recipe import NOISE_HELP, Given, Recipe

__all__ = [
    "GALLERY",
    "NOISE_HELP",
    "Challenge",
    "Collinear",
    "Degenerate",
    "Fluorescence",
    "FourWay",
    "GappedSpectra",
    "Given",
    "MatrixProduct",
    "Overcomplete",
    "PaperTensor",
    "RandomTensor",
    "Recipe",
    "WeakComponent",
    "paper_angle",
    "paper_margin",
    "paper_tensor",
]  # fmt: skip
