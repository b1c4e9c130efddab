"""Scores policies on fixed episodes, and compares them."""
