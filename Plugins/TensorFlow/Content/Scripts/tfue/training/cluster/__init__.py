"""Plays the game for tf-ppo on the nodes of a Ray cluster."""
