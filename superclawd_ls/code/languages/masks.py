"""Hiding text from a grammar, while every other byte keeps its line and column."""

_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blanked(data: bytes) -> bytes:
    return data.translate(_SPACES)
