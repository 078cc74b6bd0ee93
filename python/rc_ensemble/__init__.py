"""Reservoir computers and their synchronous clusters."""
