"""Programs that maintain the repository. `dev.py` runs them."""
