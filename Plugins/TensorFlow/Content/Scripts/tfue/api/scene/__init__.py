"""The game's objects, as a script reaches them: under UnrealEnginePython's names, and over the link to the game."""
