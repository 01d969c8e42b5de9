"""Failures whose message is written for the user. Front ends show it without a traceback."""


class SuperclawdError(Exception):
    """A failure that the user can understand and usually fix."""


class InvalidInput(SuperclawdError):
    """The input is malformed or past a limit."""


class NotFound(SuperclawdError):
    """Nothing that the caller may see has that name."""


class Refused(SuperclawdError):
    """The request is well formed, but a rule forbids it."""


class SwitchedOff(Refused):
    """The product is switched off for this repository."""


class Conflict(SuperclawdError):
    """Someone else changed the memory since the caller read it."""


class StoreError(SuperclawdError):
    """A database cannot be read or written."""


class StoreBusy(StoreError):
    """Another process holds the write lock."""


class ModelUnavailable(SuperclawdError):
    """The embedding model cannot be fetched or loaded."""
