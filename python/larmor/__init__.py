"""Larmor's tools in Python. The program `larmor` carries a copy of this package."""
