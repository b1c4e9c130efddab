"""Pretrained models that manifests declare: fetched, pinned, stored, and found by `tfue.model_path`."""
