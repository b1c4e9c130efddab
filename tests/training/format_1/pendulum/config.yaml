model: sac
env: pendulum
num_envs: 2
seed: 0
total_timesteps: 120
normalize: {observations: true, rewards: true}
off_policy:
  buffer_size: 200
  learning_starts: 64
  sac: {batch_size: 16, policy_kwargs: {net_arch: [8]}}
