"""Frames on a socket, as the C++ core speaks them. docs/protocol.md is the specification."""
