"""Runs scripts for a host, in every placement. It needs only numpy and orjson."""
