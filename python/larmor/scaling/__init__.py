"""`larmor scaling`: strong and weak series of `larmor bench`. See docs/scaling.md."""

from .command import main

__all__ = ["main"]
