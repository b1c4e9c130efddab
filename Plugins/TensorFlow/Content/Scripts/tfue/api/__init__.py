"""What a script uses. It works the same in the game and in a plain Python process."""
