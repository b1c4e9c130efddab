model: tf-ppo
env: tag
num_envs: 2
seed: 0
total_timesteps: 1200
on_policy:
  n_steps: 64
  tf-ppo: {learning_rate: 0.01, n_epochs: 2, policy_kwargs: {net_arch: [8]}}
