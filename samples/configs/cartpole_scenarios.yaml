# For `tfue eval --scenarios`: does a policy still balance when the physics change?
env: cartpole
seeds: [0, 1, 2]
episodes: 20

scenarios:
  standard: {}
  long pole:
    pole_length: 1.5
  weak motor:
    force: 2
