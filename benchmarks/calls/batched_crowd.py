"""The same model behind `@tfue.batched`."""

from typing import Any

from crowd import predict  # type: ignore[import-not-found]

import tfue
from TFPluginAPI import TFPluginAPI


class BatchedCrowd(TFPluginAPI):
    @tfue.batched
    def onTensorInput(self, rows: Any) -> Any:
        return predict(rows)


def getApi() -> BatchedCrowd:
    return BatchedCrowd.getInstance()
