"""Gets the plugin into projects, and projects into packaged games. Standard library only."""
