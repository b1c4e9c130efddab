"""Reads the acting half of a Stable-Baselines3 model into a Policy."""

import dataclasses
from typing import Any

import numpy as np
from stable_baselines3.sac.policies import LOG_STD_MAX, LOG_STD_MIN
from torch import nn

from tfue.policy.layout import PolicyLayout
from tfue.policy.network import Layer, Policy
from tfue.rl.layout import Array
from tfue.training.sb3.environment import picture_key


def policy_of(model: Any, layout: PolicyLayout, paddings: list[tuple[int, int]]) -> Policy:
    """Without normalisation. With `use_sde` its noise is no plain Gaussian, so the policy has none."""
    source, log_std = model.policy, None
    if hasattr(source, "action_net"):  # PPO, A2C
        extractor, is_squashed = source.pi_features_extractor, False
        *hidden, head = _layers(source.mlp_extractor.policy_net, source.action_net)
        if layout.box_size and not model.use_sde:
            log_std = Layer(np.zeros_like(head.weight), _array(source.log_std))
    elif hasattr(source.actor, "latent_pi"):  # SAC
        extractor, is_squashed = source.actor.features_extractor, True
        *hidden, head = _layers(source.actor.latent_pi, source.actor.mu)
        if not model.use_sde:
            log_std = dataclasses.replace(_layers(source.actor.log_std)[0], limits=(LOG_STD_MIN, LOG_STD_MAX))
    else:  # TD3, DDPG
        extractor, is_squashed = source.actor.features_extractor, True
        *hidden, head = _layers(source.actor.mu[:-1])

    if layout.choices:
        padding = np.eye(layout.output_size, dtype=np.float32)[layout.exists.ravel()]
        head = Layer(head.weight @ padding, head.bias @ padding)
    encoders = [_layers(extractor.extractors[picture_key(index)]) for index in range(len(layout.pictures))]
    for encoder, own in zip(encoders, paddings, strict=True):
        encoder[0] = dataclasses.replace(encoder[0], padding=own)
    return Policy(layout, encoders, hidden, head, log_std, is_squashed)


def _layers(*networks: Any) -> list[Layer]:
    layers = []
    for module in (each for network in networks for each in network.modules()):
        if isinstance(module, nn.Linear):
            layers.append(Layer(_array(module.weight).T, _array(module.bias)))
        elif isinstance(module, nn.Conv2d):
            layers.append(Layer(_array(module.weight), _array(module.bias), stride=module.stride[0]))
        elif isinstance(module, nn.Tanh | nn.ReLU):
            layers[-1] = dataclasses.replace(layers[-1], activation=type(module).__name__.lower())
        elif isinstance(module, nn.Hardtanh):
            layers[-1] = dataclasses.replace(layers[-1], limits=(module.min_val, module.max_val))
    return layers


def _array(tensor: Any) -> Array:
    return tensor.detach().cpu().numpy().copy()
