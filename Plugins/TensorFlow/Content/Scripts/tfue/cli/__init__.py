"""The `tfue` command: one module for each subcommand."""
