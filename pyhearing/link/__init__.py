"""Real audio through a hearing aid's whole loop, on a virtual clock.

settings -> plan -> schedule (when each block and packet happens) -> paths (what is heard) -> meter
"""

from pyhearing.link.settings import Settings
from pyhearing.link.simulation import Simulation, simulate, simulate_file

__all__ = ["Settings", "Simulation", "simulate", "simulate_file"]
