import subprocess
import sys

import pytest

from tfue.errors import TfueError
from tfue.legacy.tensorflow_mode import choose_mode
from tfue.legacy.usage import read_usage

TF = "import tensorflow as tf\n"
KERAS = "from tensorflow import keras\n"


def mode_of(folder, source, setting=""):
    script = folder / "script.py"
    script.write_bytes(source if isinstance(source, bytes) else source.encode())
    return choose_mode(setting, script, read_usage(script, [folder])).mode


@pytest.mark.parametrize(
    "source",
    [
        TF + "tf.Session()",
        "import tensorflow\ndef f(): tensorflow.train.Saver()",
        "from tensorflow import placeholder",
        TF + "train = tf.train\ntrain.AdamOptimizer()",
        TF + "tf.keras.layers.Lambda(tf.log)",
        TF + "tf.compat.v1.disable_eager_execution()",
        "import tensorflow.compat.v1 as tf\ntf.disable_v2_behavior()",
        "import tensorflow.contrib.slim",
        "from tensorflow.examples.tutorials.mnist import input_data",
        "from tensorflow.python.keras.models import Sequential\nSequential()",
        "from tensorflow.python.keras.layers import *",
        "import tensorflow.python.keras\ntensorflow.python.keras.Sequential()",
        TF + "import torch\ntf.layers.dense(x.numpy())",
        "from keras import backend as K\nK.set_session(s)",
        KERAS + "model.compile(metrics=['accuracy'])\nhistory.history['acc']",
        KERAS + "model.compile(metrics=['accuracy'])\nlogs.get('val_acc')",
        TF + "tf.GradientTape()\ntf.placeholder()",
    ],
)
def test_tensorflow_1(tmp_path, source):
    assert mode_of(tmp_path, source) == "v1"


@pytest.mark.parametrize(
    "source",
    [
        KERAS + "keras.optimizers.Adam(lr=0.1)",
        "from keras.optimizers import *\nSGD(0.1, decay=1e-6)",
        "from keras.layers.core import Dense",
        "from keras.utils import np_utils",
        "import keras.backend as K\nK.mean(x)",
        KERAS + "self.model.save_weights('a.h5')",
        KERAS + "import os\nself.path = os.path.join(d, 'a.h5')\nself.net.save_weights(self.path)",
        KERAS + "self.model.save(folder + '/saved')",
        KERAS + "keras.models.load_model('models/saved')",
        KERAS + "model.predict_classes(x)",
        TF + "tf.enable_eager_execution()\ntf.train.AdamOptimizer()",
        TF + "from tensorflow.python.keras import layers\ntf.GradientTape()",
        TF + "from tensorflow.python.keras import backend\nfloat(tf.constant(1))",
        TF + "from tensorflow.python.keras import layers\nlayers.Dense(1)(x).numpy()",
        TF + "from tensorflow.python.keras import layers\nlayers.Dense(1)\ntf.random.set_seed(1)",
        TF + "tf.keras.models.save_model(net, 'tiny_net')",
        KERAS + "keras.models.save_model(net, filepath=here + '/net.v1')",
        KERAS + r"keras.models.load_model('C:\\Models\\my.game\\saved')",
        KERAS + r"self.model.save(r'.\models\saved')",
        KERAS + "self.net = keras.Sequential()\nself.net.save('saved')",
        KERAS + "actor.compile()\nactor.save('{}/actor'.format(folder))",
        KERAS + "from pathlib import Path\nmodel.save(Path('models', 'größe'))",
        KERAS + "model.save_weights('weights.h5')",
        KERAS + "net.load_weights('run/cp-%d.ckpt' % epoch)",
        KERAS + "keras.callbacks.ModelCheckpoint('best.hdf5')",
        KERAS + "keras.layers.LSTM(1, batch_input_shape=(1, 1, 1))",
    ],
)
def test_keras_2(tmp_path, source):
    assert mode_of(tmp_path, source) == "keras2"


@pytest.mark.parametrize(
    "source",
    [
        "import requests as tf\ntf.Session()",
        TF + "# tf.Session()\n'tf.placeholder'\nself.Session\ntf.math.log(tf.logical_and)",
        TF + "tf.compat.v1.logging.set_verbosity(0)\ntf.compat.v1.InteractiveSession(tf.compat.v1.ConfigProto())",
        TF + "tf.GradientTape()\nif old: tf.set_random_seed(1)",
        KERAS + "import torch\ntorch.optim.Adam(p, lr=0.1)\nfrom torch.optim import SGD\nSGD(p, lr=0.1)",
        KERAS + "model.compile(metrics=['acc'])\nlogs['acc']",
        KERAS + "model.compile(metrics=['accuracy'])\nstats['acc']",
        KERAS + "model.save_weights(f'{n}.weights.h5', overwrite=True)\nmodel.save('a.keras')\nmodel.save(path)",
        KERAS + "model.save(name + '.keras')\nimage.save('out')",
        "import keras\nkeras.backend.clear_session()\nkeras.layers.Embedding\nkeras.layers.MaxPooling2D",
        "import keras\nkeras.ops.sum(x)\nmodel.predict_classes(x)",
        KERAS + "path = 'models'\npath += '/a.keras'\nmodel.save(path)",
        KERAS + "keras.models.save_model(net, 'a.keras')\nkeras.models.load_model('old.h5', compile=False)",
        KERAS + r"model.save(r'C:\models\a.keras')",
        KERAS + "model.save('a.%s' % kind)\nmodel.save('a.{}'.format(kind))\nmodel.save(name + '.' + 'keras')",
        KERAS + "model.save('folder', zipped=False)\nkeras.saving.load_model('folder')",
        KERAS + "keras.saving.load_model('hf://someone/model')\nnet.load_weights('a.h5')",
        KERAS + "keras.callbacks.ModelCheckpoint(filepath='{epoch}.keras', monitor='loss')",
        KERAS + "model = gensim.Word2Vec()\nmodel.save('words.model')",
        TF + "tf.Session(",
    ],
)
def test_modern(tmp_path, source):
    assert mode_of(tmp_path, source) == "modern"


@pytest.mark.parametrize(
    "source",
    [
        "import agent.net",
        "from agent import net",
        "from .agent.net import f",
        "from scripts.agent import net",
        "import sys\nsys.path.append(here + '/agent')\nimport net",
    ],
)
def test_helper_modules_count_at_any_depth(tmp_path, source):
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent" / "net.py").write_text("from . import deep, net")
    (tmp_path / "agent" / "deep.py").write_text(TF + "tf.get_variable('W')")
    assert mode_of(tmp_path, source) == "v1"


def test_the_setting_beats_the_line_which_beats_detection(tmp_path):
    source = f"\ufeff# TensorFlow-Mode: Keras2\n{TF}tf.Session()".replace("\n", "\r\n")
    assert mode_of(tmp_path, source) == "keras2"
    assert mode_of(tmp_path, source, "modern") == "modern"
    with pytest.raises(TfueError, match=r'"v3" is not a TensorFlow mode.*v1, keras2, modern'):
        mode_of(tmp_path, "# tensorflow-mode: v3")


def test_a_modern_script_loads_neither_tensorflow_nor_keras(tmp_path):
    (tmp_path / "script.py").write_text("def getApi(): return type('Api', (), {})()\ndef later(): import tensorflow")
    code = "import sys, tfue; tfue.load_script(sys.argv[1]); "
    code += "sys.exit(bool({'tensorflow', 'keras', 'tf_keras'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "script.py"]).returncode == 0
