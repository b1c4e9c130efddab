"""What `tfue new` writes into a project: a script from a template, and settings for VS Code."""
