# Collects coins from a camera and rays, with action masks.
model: tf-ppo
env: collector
num_envs: 32
total_timesteps: 100_000

paths:
  save_dir: runs/collector

common_parameters:
  learning_rate: 1e-3
  gamma: 0.9
  batch_size: 256

on_policy:
  n_steps: 64
  gae_lambda: 0.9
  ent_coef: 0.01
  tf-ppo:
    n_epochs: 3
