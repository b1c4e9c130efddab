model: tf-ppo
env: cartpole
seed: 0
total_timesteps: 512
on_policy:
  n_steps: 16
  tf-ppo: {learning_rate: 0.003, gamma: 0.1, n_epochs: 2, policy_kwargs: {net_arch: [8]}}
