# Remembers a sign until the end of a corridor. Without `memory`, the return stays at 0.
model: tf-ppo
env: hallway
num_envs: 16
total_timesteps: 30_000
memory: {size: 32, sequence_length: 32}

paths:
  save_dir: runs/hallway

common_parameters:
  learning_rate: 1e-3
  batch_size: 256

on_policy:
  n_steps: 128
  tf-ppo:
    n_epochs: 4
