"""Building the knowledge graph and reporting on it. numpy is loaded only when there is work."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
