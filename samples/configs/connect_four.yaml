# One policy learns both colours of PettingZoo's Connect Four, against itself and its past.
model: tf-ppo
env: pettingzoo:pettingzoo.classic.connect_four_v3
num_envs: 128
total_timesteps: 1_500_000

paths:
  save_dir: runs/connect_four

self_play:
  play_against_latest_model_ratio: 0.8

common_parameters:
  learning_rate: {linear: {0: 1e-3, 1_500_000: 1e-4}}
  gamma: 0.9
  batch_size: 512

on_policy:
  n_steps: 32
  gae_lambda: 0.8
  ent_coef: 0.03
  tf-ppo:
    n_epochs: 3
    policy_kwargs: {net_arch: {pi: [256, 128], vf: [256, 128]}, activation_fn: relu}
