"""Turns a project's manifests into the Python environment that its scripts run in. Standard library only."""
