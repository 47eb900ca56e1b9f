"""A model of excitation-emission spectra, in that field's terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import mals_core as mc
from mals_core import Array

from .axes import Axis, spectral_modes


class Fluorophores(NamedTuple):
    emission: Axis
    excitation: Axis
    samples: Axis
    maps: Array  # (component, emission, excitation), each with a peak of 1
    peaks: list[tuple[float, float]]  # (emission, excitation)
    fmax: Array  # (sample, component): the intensity at the peak, in the data's units

    @staticmethod
    def of(model: mc.Model, axes: Sequence[Axis]) -> Fluorophores | None:
        if len(axes) != 3 or not (modes := spectral_modes(axes)):
            return None
        rest, components = 3 - sum(modes), np.arange(model.rank)
        tops = [np.abs(model.factors[mode]).argmax(axis=0) for mode in modes]
        heights = [
            model.factors[mode][top, components] for mode, top in zip(modes, tops, strict=True)
        ]
        em, ex = (model.factors[mode] / height for mode, height in zip(modes, heights, strict=True))
        peaks = [axes[mode].labels[top].tolist() for mode, top in zip(modes, tops, strict=True)]
        return Fluorophores(
            axes[modes[0]],
            axes[modes[1]],
            axes[rest],
            em.T[:, :, None] * ex.T[:, None],
            list(zip(*peaks, strict=True)),
            model.factors[rest] * model.weights * heights[0] * heights[1],
        )
