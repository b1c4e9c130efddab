# Balances the pole in a few seconds. `model: ppo` trains the same way on Stable-Baselines3.
model: tf-ppo
env: cartpole
num_envs: 16
total_timesteps: 150_000

paths:
  save_dir: runs/cartpole

common_parameters:
  learning_rate: 3e-4
  batch_size: 64

on_policy:
  n_steps: 256
  ppo:
    n_epochs: 10
