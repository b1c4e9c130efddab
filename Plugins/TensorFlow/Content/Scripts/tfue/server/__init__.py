"""`tfue host` and `tfue serve`. Neither runs a script itself: each starts child runtimes, as the core does."""
