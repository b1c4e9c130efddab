model: tf-ppo
env: cartpole
num_envs: 4
seed: 0
total_timesteps: 2048
curriculum:
  force: {linear: {0: 12, 1000: 9}}
on_policy:
  n_steps: 64
  tf-ppo: {learning_rate: 0.003, policy_kwargs: {net_arch: [8]}}
