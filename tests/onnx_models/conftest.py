from tests.onnx_models.running import run, software_gpu, without_gpu  # noqa: F401
from tests.training.conftest import tfue  # noqa: F401
