"""The live lab: steer ε while a model trains."""

from .view import live_lab

__all__ = ["live_lab"]
