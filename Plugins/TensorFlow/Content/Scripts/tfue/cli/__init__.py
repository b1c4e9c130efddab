"""The `tfue` command: one module for each subcommand."""

PROJECT_HELP = "default: the project that holds the current folder"
