"""`tfue serve`: ml-remote-server's Socket.IO protocol over the runtime's frames, and the web console."""
