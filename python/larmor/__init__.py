"""Larmor's tools in Python. The program `larmor` carries a copy of this package.

`larmor.open(DIR)` gives a run's outputs as xarray objects; docs/python.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from larmor.errors import OutputError

__all__ = [
    "Diverged",
    "Growth",
    "InputError",
    "OutputError",
    "PowerLaw",
    "Run",
    "Runs",
    "Simulation",
    "SimulationError",
    "current_density",
    "decay_exponent",
    "growth_rate",
    "magnetic_field",
    "open",
    "open_particles",
    "open_records",
    "open_state",
    "time_average",
    "transport_coefficients",
]

if TYPE_CHECKING:
    from larmor.growth import Growth, growth_rate
    from larmor.magnetic import current_density, magnetic_field
    from larmor.outputs.particles import open_particles
    from larmor.outputs.records import open_records
    from larmor.outputs.run import Run
    from larmor.outputs.runs import Runs, open
    from larmor.outputs.states import open_state
    from larmor.power_laws import PowerLaw, decay_exponent
    from larmor.simulation import Diverged, InputError, Simulation, SimulationError
    from larmor.time_averages import time_average, transport_coefficients
else:
    # Imported on first use, so that commands which need no xarray start quickly and without it.
    _MODULES = {
        "growth": ("Growth", "growth_rate"),
        "magnetic": ("current_density", "magnetic_field"),
        "outputs.particles": ("open_particles",),
        "outputs.records": ("open_records",),
        "outputs.run": ("Run",),
        "outputs.runs": ("Runs", "open"),
        "outputs.states": ("open_state",),
        "power_laws": ("PowerLaw", "decay_exponent"),
        "simulation": ("Diverged", "InputError", "Simulation", "SimulationError"),
        "time_averages": ("time_average", "transport_coefficients"),
    }

    def __getattr__(name):
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"larmor.{module}"), name)
        raise AttributeError(f"module 'larmor' has no attribute '{name}'")

    def __dir__():
        return __all__
