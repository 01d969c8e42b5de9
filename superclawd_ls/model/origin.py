"""Who made a memory or a guard."""

from typing import Literal

Origin = Literal["human", "assistant"]
