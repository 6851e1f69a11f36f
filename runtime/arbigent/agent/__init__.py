"""Reaching a goal with a solver, which is usually a model: prompt, tools, loop and judge."""
