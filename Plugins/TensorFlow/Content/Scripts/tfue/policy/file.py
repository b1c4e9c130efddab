"""Builds a policy file, opens one, and finds its policy for an agent. See docs/reference/policy-format.md."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime

from tfue.errors import TfueError
from tfue.policy.fit import Period, layout_difference, period_difference, plain_model_difference
from tfue.policy.graph import add_policy
from tfue.policy.graph_builder import GraphBuilder
from tfue.policy.layout import PolicyLayout
from tfue.policy.mapping import PolicyMapping, PolicySpec
from tfue.policy.metadata import FORMAT_KEY, FORMATS, Description, Signature, TrainingInfo, fails_checksum, serialised
from tfue.policy.network import Policy
from tfue.rl.layout import Array

onnxruntime.disable_telemetry_events()

_DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(bool)": np.bool_}


def build_file(
    mapping: PolicyMapping, policies: Mapping[str, Policy], training: TrainingInfo, *, with_samples: bool = False
) -> bytes:
    """The content of a file that holds the policy of each of the mapping's specs. `with_samples` is for rollouts."""
    graph, signatures = GraphBuilder(), []
    for spec in mapping.specs:
        policy, prefix = policies[spec.name], f"{spec.name}/" if len(mapping.specs) > 1 else ""
        signatures.append(Signature(spec, prefix, policy.has_noise, policy.state_size))
        add_policy(graph, policy, signatures[-1], with_samples=with_samples)
    return serialised(graph.model(), Description(signatures, mapping.period, training))


class PolicyFile:
    """A model from `build_file`, or a plain one with an input `obs` and an output `actions`."""

    def __init__(self, path: Path | str, content: bytes | None = None) -> None:
        """With `content`, the path only names it in messages."""
        self.path = path
        try:
            is_damaged = fails_checksum(content or Path(path).read_bytes())
        except OSError as error:
            raise TfueError(f"Cannot read {path}: {error.strerror}.") from None
        if is_damaged:
            raise TfueError(f"{path} is damaged: it fails its checksum. Export it again.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # the game needs the other cores
        try:
            self.session = onnxruntime.InferenceSession(content or path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its exceptions share no other base
            raise TfueError(f"{path} is damaged, or is no model that ONNX Runtime can run: {error}") from None
        self.inputs = {each.name: each for each in self.session.get_inputs()}
        self.outputs = [each.name for each in self.session.get_outputs()]
        self.description = self._describe(self.session.get_modelmeta().custom_metadata_map)  # None if it is plain

    def signature_for(self, group: str, agent: str, layout: PolicyLayout, period: Period) -> Signature:
        """The policy that drives this agent of this group. Raises, naming the difference, if none fits."""
        if not self.description:
            self._require_no(plain_model_difference(self.inputs["obs"].shape, layout))
            return Signature(PolicySpec(group, layout, [group]))
        signatures = self.description.signatures
        found = [each for each in signatures if len(signatures) == 1 or each.spec.drives(group, agent)]
        if not found:
            names = ", ".join(each.spec.name for each in signatures)
            self._require_no(f"it has the policies {names}, and the agent's is {group}")
        self._require_no(layout_difference(found[0].spec.layout, layout))
        self._require_no(period_difference(self.description.period, period))
        return found[0]

    def empty_feeds(self) -> dict[str, Array]:
        """No rows for every input, which is what the policies that are not being run get."""
        return {name: np.empty((0, *each.shape[1:]), _DTYPES[each.type]) for name, each in self.inputs.items()}

    def _require_no(self, difference: str) -> None:
        if difference:
            raise TfueError(f"{self.path} does not fit this game: {difference}.")

    def _describe(self, metadata: dict[str, str]) -> Description | None:
        if FORMAT_KEY not in metadata:
            inputs = [(name, each.type) for name, each in self.inputs.items()]
            if inputs == [("obs", "tensor(float)")] and "actions" in self.outputs:
                return None
            raise TfueError(
                f"{self.path} is no policy. It is not from `tfue export`, "
                "so it needs one input of floats, obs, and an output, actions."
            )
        if (version := metadata[FORMAT_KEY]) not in FORMATS:
            raise TfueError(f"{self.path} has format {version}, and this tfue reads up to {FORMATS[-1]}. Upgrade tfue.")
        try:
            return Description.from_metadata(metadata)
        except (ValueError, LookupError, TypeError) as error:
            raise TfueError(f"{self.path} has a damaged layout ({error!r}). Export it again.") from None
