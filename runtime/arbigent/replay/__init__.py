"""Solved goals, stored and replayed with no model."""
