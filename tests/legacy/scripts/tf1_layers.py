import numpy as np
import tensorflow as tf
import tensorflow.contrib.slim as slim  # noqa: F401 (never used, as in real scripts)

from TFPluginAPI import TFPluginAPI


class Line(TFPluginAPI):
    def onBeginTraining(self):
        self.x = tf.placeholder(tf.float32, [None, 1])
        self.y = tf.layers.dense(self.x, 1)
        step = tf.train.GradientDescentOptimizer(0.3).minimize(tf.losses.mean_squared_error(2 * self.x + 1, self.y))
        self.sess = tf.Session()
        self.sess.run(tf.global_variables_initializer())
        for _ in range(300):
            self.sess.run(step, {self.x: np.linspace(-1, 1, 16)[:, None]})

    def onJsonInput(self, x):
        return round(float(self.sess.run(self.y, {self.x: [[x]]})[0, 0]), 2)


def getApi():
    return Line.getInstance()
