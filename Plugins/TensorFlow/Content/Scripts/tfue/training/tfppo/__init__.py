"""PPO on TensorFlow. `tfue.training.rollouts` plays the game for it."""
