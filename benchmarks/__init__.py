"""Each `bench_NAME.py` has `measure(scale)`, which yields figures. `scale` multiplies the size of the work."""
