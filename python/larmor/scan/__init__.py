"""`larmor scan`: a run for each value or combination. See docs/studies.md."""

from .command import main

__all__ = ["main"]
