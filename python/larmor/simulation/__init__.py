"""A simulation in this process. docs/simulation.md is its manual."""

from larmor.simulation.library import Diverged, InputError, SimulationError
from larmor.simulation.running import Simulation

__all__ = ["Diverged", "InputError", "Simulation", "SimulationError"]
