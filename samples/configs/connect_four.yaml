# One policy learns both colours of PettingZoo's Connect Four, against itself and its past.
# The game needs: pip install pygame-ce
model: tf-ppo
env: pettingzoo:pettingzoo.classic.connect_four_v3
num_envs: 128
total_timesteps: 900_000

paths:
  save_dir: runs/connect_four

self_play:
  play_against_latest_model_ratio: 0.7

common_parameters:
  learning_rate: {linear: {0: 6e-3, 900_000: 3e-4}}
  gamma: 0.85
  batch_size: 512

on_policy:
  n_steps: 32
  gae_lambda: 0.8
  ent_coef: 0.08
  tf-ppo:
    n_epochs: 4
    policy_kwargs: {net_arch: {pi: [64], vf: [64]}, board_filters: 48, activation_fn: relu}
