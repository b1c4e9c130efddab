"""Decides which TensorFlow a script was written for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfue.errors import TfueError
from tfue.legacy.usage import MODEL, Usage

MODES = {
    "v1": "in TensorFlow 1 graph mode, with Keras 2",
    "keras2": "on TensorFlow 2 with Keras 2",
    "modern": "on TensorFlow 2 with Keras 3",
}

# A script that builds graphs uses one of the first line's names. The rest are what TF1 scripts mixed with Keras.
GRAPH_NAMES = "placeholder placeholder_with_default Session InteractiveSession get_default_graph reset_default_graph"
TF1_NAMES = f"""{GRAPH_NAMES} ConfigProto GPUOptions GraphDef GraphKeys VERSION app assign assign_add ceil
    count_nonzero div enable_eager_execution erf flags get_collection get_default_session get_variable gfile
    global_variables global_variables_initializer glorot_uniform_initializer initialize_all_variables is_nan layers
    log log1p logging mod multinomial py_func random_crop random_normal random_shuffle random_uniform read_file rsqrt
    set_random_seed squared_difference to_float to_int32 trainable_variables truncated_normal
    truncated_normal_initializer variable_scope variance_scaling_initializer image.resize_bilinear image.resize_images
    losses.huber_loss losses.softmax_cross_entropy nn.dynamic_rnn nn.rnn_cell summary.FileWriter
    train.AdadeltaOptimizer train.AdagradOptimizer train.AdamOptimizer train.GradientDescentOptimizer
    train.MomentumOptimizer train.MonitoredTrainingSession train.RMSPropOptimizer train.Saver train.Supervisor
    train.import_meta_graph"""

# Keras 2 divided its packages into these modules, which scripts import from.
KERAS_SUBMODULES = {
    r"layers\.(?:advanced_activations|convolutional(?:_recurrent)?|core|embeddings|local|merge|noise|normalization"
    r"|pooling|recurrent|wrappers)|engine\.(?:base_layer|input_layer|topology)": "layers",
    r"engine\.(?:network|sequential|training)": "models",
    r"utils\.[a-z]+_utils": "utils",
    r"backend\.tensorflow_backend": "backend",
    r"optimizer_v2\.[a-z_]+": "optimizers",
}


def _under(prefix: str, names: str) -> str:
    return rf"{prefix}\.(?:{'|'.join(map(re.escape, names.split()))})(?!\w)"


def _path_call(function: str, unless_suffixes: str) -> str:
    """A path may be known only by its end, which can be a bare suffix."""
    suffixes = "|".join(map(re.escape, unless_suffixes.split()))
    return rf"(?:{function})\((?!.*(?:\.(?:{suffixes})|=)\)$|(?:h5|keras)\)|\w+://)"


_KERAS = r"(?:tensorflow\.(?:compat\.v[12]\.|python\.)?)?keras"
_COMPAT = r"tensorflow\.compat\.v1"
_GRAPHS = _under("tensorflow", GRAPH_NAMES)
_TF1 = _under("tensorflow", f"{TF1_NAMES} contrib examples")
_ASKS_FOR_GRAPHS = _under(_COMPAT, "disable_eager_execution disable_v2_behavior placeholder")
_TF1_KERAS = (
    rf"\.(?:_make_predict_function|get_updates)$"
    rf"|{_KERAS}\.backend(?:\.tensorflow_backend)?\.(?:[gs]et_session|gradients|placeholder)$"
)
_ASKS_FOR_EAGER = r"tensorflow\.(?:compat\.v1\.)?enable_eager_execution$"
_EAGER = _under("tensorflow", "GradientTape function")
_TF2 = _under("tensorflow", "Module config optimizers random.set_seed summary.create_file_writer") + r"|\.numpy$"
_INNER_KERAS = r"tensorflow\.python\.keras\b"  # TensorFlow 1's documented address, which editors still suggest
_KERAS_3 = _under(_KERAS, "ops random src Operation StatelessScope")
_KERAS_2 = "|".join(
    (
        rf"{_KERAS}\.(?:{'|'.join(KERAS_SUBMODULES)})\b",
        _under(_KERAS, "layers.experimental optimizers.legacy optimizers.experimental"),
        _under(_KERAS, "experimental layers.LocallyConnected1D layers.LocallyConnected2D wrappers.scikit_learn"),
        _under(f"{_KERAS}.backend", "function learning_phase set_learning_phase in_train_phase"),
        _under(_COMPAT, "keras layers nn.rnn_cell"),
        _under("", "fit_generator evaluate_generator predict_generator predict_classes"),
        _under("keras.preprocessing", "text image.ImageDataGenerator"),
        r"keras\.backend\.(?!(?:set_)?(?:epsilon|floatx|image_data_format)$|backend$|clear_session$|get_uid$|is_"
        r"|result_type$|standardize_dtype$)",
    )
)
_KERAS_2_CALLS = "|".join(
    (
        rf"(?:(?:{_KERAS}|tensorflow)\.optimizers\.)?(?:Ada\w+|Nadam|RMSprop|SGD)\((?:lr|decay)=\)",
        rf"(?:\.save(?:_weights)?|{_KERAS}\.\w+\.save_model)\((?:save_format|save_traces|signatures)=\)",
        rf"(?:{_KERAS}\.layers\.)?[A-Z]\w+\(batch_input_shape=\)",
        r"\.(?:fit|evaluate|predict)\((?:max_queue_size|use_multiprocessing)=\)",
        r".*ModelCheckpoint\(period=\)",
        # Paths that Keras 3 refuses, which is to say SavedModel folders and TensorFlow's checkpoints.
        _path_call(r".*\.save_weights", "weights.h5 weights.json"),
        _path_call(r".*\.load_weights", "h5 hdf5 keras weights.json"),
        _path_call(rf"{MODEL}\.save|{_KERAS}\.(?:models|saving)\.(?:load|save)_model", "h5 hdf5 keras"),
        r".*model\.save\((?!(?:h5|keras)\))(?:.*/)?[\w -]+/?\)$",  # Perhaps not Keras's, so only a folder counts.
        _path_call(rf"(?:{_KERAS}\.callbacks\.)?ModelCheckpoint", "h5 keras"),
    )
)
_LINE = re.compile(r"^[ \t]*#[ \t]*tensorflow[-_ ]mode[ \t]*[:=][ \t]*(\S*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Choice:
    mode: str  # one of MODES
    reason: str = ""
    has_tf1_names: bool = False  # whether `tensorflow` means `compat.v1`; not so for a script that spells that out


def choose_mode(setting: str, script: Path, usage: Usage) -> Choice:
    """The component's setting decides, else a line in the script, else what the script uses."""
    line = _LINE.search(script.read_text("utf-8-sig", "replace"))
    if setting:
        mode, reason = setting, "the component's TensorFlowMode says so"
    elif line:
        mode, reason = line[1].lower(), "its tensorflow-mode line says so"
    else:
        mode, reason = _detect(usage)
    if mode not in MODES:
        raise TfueError(f'"{mode}" is not a TensorFlow mode, but {reason}. The modes are {", ".join(MODES)}.')
    if mode == "v1":
        return Choice(mode, reason, bool(_first(_TF1, usage.names) or not _first(_COMPAT, usage.names)))
    return Choice(mode, reason, "tensorflow.enable_eager_execution" in usage.names)


def _detect(usage: Usage) -> tuple[str, str]:
    names = usage.names
    if not _first(r"(?:tensorflow|keras)\b", names) or _first(_KERAS_3, names) or _first(r".*\(zipped=", usage.calls):
        return "modern", ""
    if name := _first(_ASKS_FOR_EAGER, names):
        return "keras2", f"it uses {name}"
    old = _first(_TF1, names) or _first(_TF1_KERAS, names)
    if not old and not _first(_TF2, names):
        old = _first(_INNER_KERAS, usage.used_names)
    if not old and usage.log_keys & {"acc", "val_acc"} and "accuracy" in usage.listed and "acc" not in usage.listed:
        old = 'the log key "acc"'
    if name := _first(_GRAPHS, names) or _first(_ASKS_FOR_GRAPHS, names) or ("" if _first(_EAGER, names) else old):
        return "v1", f"it uses {name}"
    removed_import = _first(r"tensorflow\.(?:contrib|examples|python\.keras)\b", names)
    if name := removed_import or _first(_KERAS_2, names) or _first(_KERAS_2_CALLS, usage.calls):
        return "keras2", f"it uses {name}"
    return "modern", ""


def _first(pattern: str, texts: Iterable[str]) -> str:
    return min(filter(re.compile(pattern).match, texts), default="")
