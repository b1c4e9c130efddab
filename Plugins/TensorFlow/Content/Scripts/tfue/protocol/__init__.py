"""Frames on a socket, as the C++ core speaks them. docs/internals/protocol.md is the specification."""
