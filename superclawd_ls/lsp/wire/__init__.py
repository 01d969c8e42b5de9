"""The parts of pygls that we replace: framing, error replies and open buffers."""
