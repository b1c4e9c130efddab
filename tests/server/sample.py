"""A copy of ml-remote-server's layout, with the script that the Socket.IO tests talk to."""

from pathlib import Path

SCRIPT = '''\
"""Shows what a script can do."""
import os, threading, time
from pathlib import Path
import numpy as np
import unreal_engine as ue
from mlpluginapi import MLPluginAPI
from . import helper

class Sample(MLPluginAPI):
    def on_setup(self):
        self.should_train_on_start = False
        self.kept = []

    def on_json_input(self, value):
        if isinstance(value, dict) and "pixels" in value:
            return {"prediction": len(value["pixels"]), "confidence": max(value["pixels"])}
        return {"got": value}

    def on_float_array_input(self, values):
        return [9, 8, 7] if values == [10, 100, 1000] else np.array([values]) * 2

    def on_tensor_input(self, tensor):
        return tensor[::-1] if tensor.size < 100 else {"shape": tensor.shape, "sum": tensor.sum()}

    def on_begin_training(self):
        self.call_event("Sample", {"pixels": [0, 1, 0.5, 1], "size": {"x": 2, "y": 2}, "label": "<i>3</i>"}, True)
        for step in range(1, 4):
            self.report_progress(step / 4, loss=1 / step)
        while not self.should_stop:
            time.sleep(0.002)
        self.mark("stopped")
        return {"steps": 3}

    def on_save_model(self, name):
        return f"saved {name}"

    def same(self, value):
        return value

    def version(self):
        return helper.VERSION

    def pid(self):
        return os.getpid()

    def keep(self, value):
        self.kept.append(value)
        self.call_event("Kept", value)
        return {"kept": self.kept}

    def shout(self, text):
        thread = threading.Thread(target=lambda: ue.run_on_gt(ue.log_warning, text))
        thread.start()
        thread.join()

    def announce(self, value):
        threading.Thread(target=self.call_event, args=["Announced", value, True]).start()
        return "announcing"

    def flood(self, mark):
        while not self.should_stop:
            self.call_event("Flood", "x" * 100_000)
            self.mark(f"{mark}-began")
        self.mark(mark)

    def mark(self, name):
        Path(__file__).with_name(name).touch()

    def hang(self):
        self.call_event("Hanging")
        threading.Event().wait()

    def wait(self):
        while not self.should_stop:
            time.sleep(0.002)

    def fail(self):
        return {}["missing"]

    def crash(self):
        os.abort()

    def owner(self):
        return self.tf_component.uobject.Owner

    def _private(self):
        return "leaked"

def get_api():
    return Sample.get_instance()
'''


def write_sample(folder: Path) -> Path:
    """Returns the folder of scripts."""
    (scripts := folder / "scripts").mkdir()
    (scripts / "sample.py").write_text(SCRIPT)
    (scripts / "helper.py").write_text("VERSION = 1")
    (scripts / "broken.py").write_text("def get_api(:")
    (folder / "outside.py").write_text("raise SystemExit('reached')")
    return scripts
