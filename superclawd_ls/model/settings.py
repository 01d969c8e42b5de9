"""Every setting, with its default and what it means."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"


class Settings(Struct, frozen=True):
    profile: Annotated[str, Meta(description="The store in use")] = "default"
    enabled: Annotated[bool, Meta(description="Switch everything on or off")] = True
    model: Annotated[
        str, Meta(description="A fastembed model, a folder with an ONNX model, or none")
    ] = DEFAULT_MODEL
    author: Annotated[str, Meta(description="Your name on memories; empty for git's email")] = ""
    private_memory: Annotated[bool, Meta(description="Allow the private tier")] = True
    hover: Annotated[bool, Meta(description="Show memories on hover")] = True
    code_lens: Annotated[bool, Meta(description="Show memories as code lenses")] = True
    diagnostics: Annotated[bool, Meta(description="Show memories as diagnostics")] = True
    code_actions: Annotated[bool, Meta(description="Offer code actions")] = True
    auto_retrieve: Annotated[
        bool, Meta(description="Send assistants what matches each prompt and file")
    ] = True
    capture_reminder: Annotated[
        bool, Meta(description="Remind assistants to save lessons after real work")
    ] = True
    guards: Annotated[
        Literal["block", "warn", "note", "off"],
        Meta(description="The highest level at which guards act"),
    ] = "block"
    share_review: Annotated[
        bool, Meta(description="Hold an assistant's captures until a person approves them")
    ] = True
    auto_sync: Annotated[bool, Meta(description="Sync shared memories in the background")] = True
    plan: Annotated[
        Literal["free", "paid"], Meta(description="The plan of the local usage meter")
    ] = "free"


# The settings that limit what leaves the machine, each with the value that sends less.
CAUTIOUS = {"share_review": True, "auto_sync": False}
