"""PPO, A2C, SAC, TD3 and DDPG, through Stable-Baselines3."""

import sys
import types

# Stable-Baselines3 imports TensorBoard, which spends seconds importing TensorFlow unless this module exists.
sys.modules.setdefault("tensorboard.compat.notf", types.ModuleType("notf"))
