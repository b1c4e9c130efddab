# Two teams share one policy, which learns against itself and its past. A tackled player still shares its team's goal.
model: tf-ppo
env: soccer
num_envs: 64
total_timesteps: 600_000

paths:
  save_dir: runs/soccer

self_play: {}

common_parameters:
  learning_rate: {linear: {0: 1e-3, 600_000: 2e-4}}
  gamma: 0.98
  batch_size: 512

on_policy:
  n_steps: 64
  ent_coef: 0.01
  tf-ppo:
    n_epochs: 4
