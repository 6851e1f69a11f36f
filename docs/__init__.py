"""The manual, shipped with the package for `arbigent guide`."""
