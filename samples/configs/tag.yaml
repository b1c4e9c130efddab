# Two chasers share one policy, and three runners another. Each side learns against the other.
model: tf-ppo
env: tag
num_envs: 32
total_timesteps: 600_000

paths:
  save_dir: runs/tag

common_parameters:
  learning_rate: 1e-3
  gamma: 0.95
  batch_size: 256

on_policy:
  n_steps: 64
  ent_coef: 0.01
  tf-ppo:
    n_epochs: 4
