# Chance never finds this world's one reward. First: tfue record vault --episodes 20 --seed 0 --output recordings/vault
model: tf-ppo
env: vault
num_envs: 32
total_timesteps: 50_000

paths:
  save_dir: runs/vault

imitation:
  demonstrations: recordings/vault

common_parameters:
  batch_size: 256

on_policy:
  n_steps: 128
  tf-ppo:
    n_epochs: 4
