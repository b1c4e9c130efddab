import tensorflow as tf

from TFPluginAPI import TFPluginAPI


class Scale(TFPluginAPI):
    def onSetup(self):
        self.sess = tf.InteractiveSession()
        self.x = tf.placeholder(tf.float32)
        self.w = tf.get_variable("W", initializer=3.0)
        self.y = self.x * self.w
        tf.global_variables_initializer().run()

    def onJsonInput(self, data):
        return self.y.eval({self.x: data["x"]}).tolist()

    def negate(self, _):
        self.y = -self.y


def getApi():
    return Scale.getInstance()
