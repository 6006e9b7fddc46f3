"""How well a skill serves a request, on one scale for every request, library and model."""

from typing import NamedTuple

# What shared words add to the cosine, and what they are worth where there is no model.
_WORDS_WITH_MODEL, _WORDS_ALONE = 0.2, 1.6


class ModelTraits(NamedTuple):
    """What calibration learns of a model.

    `scale` and `shift` turn a model's cosine into the default model's. `multilingual` models match translations.
    """

    scale: float = 1.0
    shift: float = 0.0
    multilingual: bool = False


DEFAULT_TRAITS = ModelTraits()


def fit(overlap: float, cosine: float | None, traits: ModelTraits) -> float:
    """Combines words and meaning into a score from 0 to 1.

    Neither part is relative to the other skills, so a poor best match shows as poor.
    """
    if cosine is None:
        return min(_WORDS_ALONE * overlap, 1.0)
    return min(max(traits.scale * cosine + traits.shift + _WORDS_WITH_MODEL * overlap, 0.0), 1.0)
