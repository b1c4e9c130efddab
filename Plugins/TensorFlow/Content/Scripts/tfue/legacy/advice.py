"""The edit that mends an old script, for the errors that no mode or idiom can prevent."""

import re
import sys

_KERAS_2 = "If the script was written for Keras 2, add the line `# tensorflow-mode: keras2`"

# The first pattern that is found in the error's message decides.
_EDITS = {
    r"only 0-dimensional arrays can be converted": "Write .item() after the array that holds the one number",
    r"has an inhomogeneous shape": "If the rows differ on purpose, make them np.array(rows, dtype=object) first",
    r"Object arrays cannot be loaded when allow_pickle=False": "If you trust the file, give np.load allow_pickle=True",
    r"Python integer -?\d+ out of bounds for": "numpy no longer widens the type. Write .astype(int) after the array",
    r"data type '(?:Float|U?Int)\d+' not understood": "Write the type's name in lower case",
    r"invalid mode: '\w*U": 'Remove the "U" from the mode',
    r"missing 1 required positional argument: 'Loader'": "Write yaml.safe_load(file)",
    r"'(?:DataFrame|Series)' object has no attribute 'append'": "Write pd.concat([first, second])",
    r"'(?:DataFrame|Series)' object has no attribute 'ix'": "Write .loc for labels, or .iloc for positions",
    r"'scipy.misc' has no attribute 'im|'im\w+' from 'scipy.misc'": (
        "Use Pillow, as in np.array(PIL.Image.open(path).resize(size))"
    ),
    r"'joblib' from 'sklearn.externals'|'sklearn.externals.joblib'": "Write `import joblib`",
    r"'sklearn.(?:cross_validation|grid_search)'": "Import it from sklearn.model_selection",
    r"No module named 'MLPluginAPI'": "Write `from mlpluginapi import MLPluginAPI`",
    r"No module named 'unreal_bridge'": (
        "It was TensorFlow-Unreal 2.0's. Write `from TFPluginAPI import TFPluginAPI` and `import unreal_engine as ue`:"
        " see docs/reference/migration.md"
    ),
    r"No module named 'upycmd'": "Use subprocess.run, or upypip to install packages",
    r"module 'unreal_engine' has no attribute|from 'unreal_engine'|No module named 'unreal_engine\.": (
        "Only a part of UnrealEnginePython is here: see docs/reference/migration.md. For the rest, call a Blueprint"
        " function"
    ),
    r"'(?:Symbolic)?Tensor' object has no attribute 'numpy'|numpy\(\) is only available when eager"
    r"|Cannot convert a symbolic tf.Tensor|not 'SymbolicTensor'|'SymbolicTensor' object cannot be interpreted": (
        "If the log says that the script runs in graph mode, add the line `# tensorflow-mode: keras2`"
    ),
    r"Keras 3 only supports|Invalid filepath extension for saving|must end in `\.(?:weights\.h5|keras)`"
    r"|Could not (?:locate function|deserialize) '(?:mse|mae|keras\.)|Unrecognized keyword arguments(?: passed to|:)"
    r"|Argument\(s\) not recognized|A KerasTensor cannot be used as input to a TensorFlow function"
    r"|module '(?:tensorflow\.)?keras[\w.]*' has no attribute|No module named '(?:tensorflow\.)?keras\."
    r"|cannot import name '\w+' from '(?:tensorflow\.)?keras": _KERAS_2,
}


def edit_for(error: BaseException) -> str:
    """A sentence without its full stop, or nothing."""
    if isinstance(error, SyntaxError):
        return "Write non_blocking= for async=" if re.search(r"\basync\s*=", error.text or "") else ""
    message = str(error.args[0])[:2000] if error.args and isinstance(error.args[0], str) else ""
    missing = re.match(r"module 'tensorflow' has no attribute '(\w+)'|There is no tensorflow\.(\w+),", message)
    if missing and (tf := sys.modules.get("tensorflow")) and hasattr(tf.compat.v1, name := missing[1] or missing[2]):
        return f"Write tf.compat.v1.{name}, or add the line `# tensorflow-mode: v1`"
    return next((edit for pattern, edit in _EDITS.items() if re.search(pattern, message)), "")
