"""The files and the process of `tfue run`. It is apart from tfue.player, which takes longer to import."""
