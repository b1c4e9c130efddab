# Swings the pendulum up with SAC, from Stable-Baselines3.
model: sac
env: pendulum
num_envs: 2
total_timesteps: 9_000

paths:
  save_dir: runs/pendulum

common_parameters:
  learning_rate: 2e-3
  gamma: 0.98
  batch_size: 128

off_policy:
  buffer_size: 100_000
  learning_starts: 500
  tau: 0.02
  sac:
    policy_kwargs:
      net_arch: [64, 64]
