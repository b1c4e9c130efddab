"""The processes that scripts start: with multiprocessing, with what is built on it, or with `os.fork`."""
