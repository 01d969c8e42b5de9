"""What most features need: the session, the store, the model, and showing and writing records."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
