"""Scenarios, with their routes and checks, as plain Maestro flows."""
