import numpy as np
import tensorflow as tf
from tensorflow.python.keras import backend as K
from tensorflow.python.keras.layers import Dense
from tensorflow.python.keras.models import Sequential
from tensorflow.python.keras.optimizers import Adam
from tensorflow.python.keras.utils import to_categorical

from TFPluginAPI import TFPluginAPI


class Sign(TFPluginAPI):
    def onBeginTraining(self):
        K.clear_session()
        x = np.linspace(-1, 1, 64)[:, None]
        self.model = Sequential([Dense(2, activation="softmax", input_shape=(1,))])
        self.model.compile(Adam(lr=0.2), "categorical_crossentropy", metrics=["accuracy"])
        history = self.model.fit(x, to_categorical(x > 0), epochs=30, verbose=0).history
        self.graph = tf.get_default_graph()
        return {"summary": {"learned": bool(history["acc"][-1] > 0.9)}}

    def onJsonInput(self, x):
        with self.graph.as_default():
            return self.model.predict(np.array([[x]])).argmax()


def getApi():
    return Sign.getInstance()
