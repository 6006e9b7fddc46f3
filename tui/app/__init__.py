"""The terminal app."""

from .application import SkilllogApp

__all__ = ["SkilllogApp"]
