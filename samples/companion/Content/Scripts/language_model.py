"""Runs a chat model of the Llama family, such as SmolLM2, on ONNX Runtime, from the files that its authors publish."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (lets numpy read bfloat16 weights)
import numpy as np
import onnxruntime
from jinja2.sandbox import ImmutableSandboxedEnvironment
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Messages = Sequence[dict[str, str]]
BLOCK = 32  # This many weights share one scale.
REPETITION_PENALTY = 1.1


class LanguageModel:
    """The weights and the tokenizer, which any number of conversations can share."""

    def __init__(self, folder: Path, options: onnxruntime.SessionOptions) -> None:
        self.config = config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "llama" or config.get("rope_scaling") or config.get("attention_bias"):
            raise ValueError(f"{folder} is not a plain Llama model. Use one such as SmolLM2.")
        weights = load_file(folder / "model.safetensors")
        self.embeddings = weights["model.embed_tokens.weight"]
        self.session = onnxruntime.InferenceSession(_build_graph(config, weights), options)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._settings = json.loads((folder / "tokenizer_config.json").read_bytes())
        self._template = ImmutableSandboxedEnvironment().from_string(self._settings["chat_template"])

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def encode_chat(self, messages: Messages) -> list[int]:
        return self.encode(self._template.render(self._settings, messages=messages, add_generation_prompt=True))


class Context:
    """Caches what the model has read, so that a prompt costs only the part that differs from the last one."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._tokens: list[int] = []
        self._cache = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in model.session.get_inputs()
            if each.name.startswith("past")
        }

    def read(self, messages: Messages) -> None:
        """Prepares for prompts that start with these messages."""
        self._next_logits(self._model.encode_chat(messages))

    def generate(self, messages: Messages, most_tokens: int) -> Iterator[str]:
        """The reply, a few letters at a time."""
        prompt, decoder = self._model.encode_chat(messages), self._model.tokenizer.decode_stream()
        reply: list[int] = []
        while len(reply) < most_tokens:
            logits = self._next_logits(prompt + reply)
            logits[reply] *= REPETITION_PENALTY ** -np.sign(logits[reply])
            reply.append(int(logits.argmax()))
            if reply[-1] == self._model.config["eos_token_id"]:
                return
            yield decoder.step(reply[-1]) or ""

    def choose(self, messages: Messages, replies: Sequence[str]) -> str:
        """One of `replies`: at each token, the model may pick only what continues one of them."""
        prompt = self._model.encode_chat(messages)
        left = {reply: [*self._model.encode(reply), self._model.config["eos_token_id"]] for reply in replies}
        position = 0
        while len(left) > 1:
            allowed = sorted({tokens[position] for tokens in left.values()})
            if len(allowed) > 1:
                logits = self._next_logits(prompt + next(iter(left.values()))[:position])
                best = allowed[logits[allowed].argmax()]
                left = {reply: tokens for reply, tokens in left.items() if tokens[position] == best}
            position += 1
        return next(iter(left))

    def _next_logits(self, tokens: list[int]) -> NDArray[np.float32]:
        most = min(len(self._tokens), len(tokens) - 1)
        known = next((index for index in range(most) if self._tokens[index] != tokens[index]), most)
        inputs = {name: past[:, :, :known] for name, past in self._cache.items()} | {
            "embeddings": self._model.embeddings[None, tokens[known:]].astype(np.float32),
            "last_index": np.array([len(tokens) - 1], np.int32),
            "length": np.array(len(tokens), np.int32),
        }
        logits, *present = self._model.session.run(None, inputs)
        self._tokens, self._cache = tokens, dict(zip(self._cache, present, strict=True))
        return logits.ravel()


class _Graph:
    """Collects ONNX nodes. Each method returns the name of its result."""

    def __init__(self, weights: dict[str, NDArray[Any]], epsilon: float) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights, self._epsilon = weights, epsilon

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str, also: Sequence[str] = (), **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"value{len(self.nodes)}", *also], **attributes))
        return self.nodes[-1].output[0]

    def norm(self, x: str, name: str) -> str:
        scale = self.constant(self._weights[f"{name}.weight"].astype(np.float32))
        return self.add("SimplifiedLayerNormalization", x, scale, epsilon=self._epsilon)

    def linear(self, x: str, name: str) -> str:
        """With 8-bit weights, since reading them from memory is most of the time that a token takes."""
        weight = self._weights[f"{name}.weight"].astype(np.float32)
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, BLOCK)
        scales = np.abs(blocks).max(axis=2, keepdims=True).clip(min=1e-12) / 127
        levels = (blocks / scales + 128.5).astype(np.uint8)
        inputs = x, self.constant(levels), self.constant(scales.ravel())
        return self.add(
            "MatMulNBits",
            *inputs,
            domain="com.microsoft",
            K=columns,
            N=rows,
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,
        )


def _build_graph(config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> bytes:
    """From new tokens' embeddings and the cached keys and values, to the next token's logits and the longer cache."""
    graph = _Graph(weights, config["rms_norm_eps"])
    heads, cached_heads = config["num_attention_heads"], config["num_key_value_heads"]
    head_size = config["hidden_size"] // heads
    frequencies = config["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
    rotation = [graph.constant(each(angles).astype(np.float32)) for each in (np.cos, np.sin)]

    x, past, present = "embeddings", [], []
    for index in range(config["num_hidden_layers"]):
        layer = f"model.layers.{index}"
        past += [f"past_key{index}", f"past_value{index}"]
        present += [f"present_key{index}", f"present_value{index}"]
        normed = graph.norm(x, f"{layer}.input_layernorm")
        attended = graph.add(
            "GroupQueryAttention",
            *(graph.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"),
            *(*past[-2:], "last_index", "length", *rotation),
            also=present[-2:],
            domain="com.microsoft",
            num_heads=heads,
            kv_num_heads=cached_heads,
            do_rotary=1,
        )
        x = graph.add("Add", x, graph.linear(attended, f"{layer}.self_attn.o_proj"))
        normed = graph.norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (graph.linear(normed, f"{layer}.mlp.{part}_proj") for part in ("gate", "up"))
        hidden = graph.add("Mul", graph.add("Mul", gate, graph.add("Sigmoid", gate)), up)
        x = graph.add("Add", x, graph.linear(hidden, f"{layer}.mlp.down_proj"))
    last = graph.norm(graph.add("Gather", x, graph.constant(np.array([-1])), axis=1), "model.norm")
    logits = graph.linear(last, "lm_head" if "lm_head.weight" in weights else "model.embed_tokens")

    declare = helper.make_tensor_value_info
    inputs = [
        declare("embeddings", TensorProto.FLOAT, [1, "new", config["hidden_size"]]),
        declare("last_index", TensorProto.INT32, [1]),
        declare("length", TensorProto.INT32, []),
        *(declare(name, TensorProto.FLOAT, [1, cached_heads, "known", head_size]) for name in past),
    ]
    outputs = [declare(name, TensorProto.FLOAT, None) for name in (logits, *present)]
    whole = helper.make_graph(graph.nodes, "llama", inputs, outputs, graph.constants)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=10).SerializeToString()
