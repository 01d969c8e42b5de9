"""The MCP prompts, which clients offer as slash commands. Each is sent as the user's request."""

from typing import NamedTuple


class SlashCommand(NamedTuple):
    description: str
    request: str


SLASH_COMMANDS = {
    "remember": SlashCommand(
        "Save what this conversation taught",
        "Look back over this conversation for lessons that will still matter in later ones and "
        "that the code does not say: gotchas, commands that work, decisions and their reasons, "
        "conventions, and my corrections and preferences. Save each with superclawd's tool "
        "capture, in a sentence or three that stand alone, with its file and symbol if it has any, "
        "and with a guard if its mistake can be recognised. If one corrects a memory, set "
        "supersedes. Leave out progress, plans, guesses, secrets and what came from memory. Then "
        "list what you saved, or say that there was nothing.",
    ),
    "review": SlashCommand(
        "Check the lessons that code changes have put in doubt",
        "Call superclawd's tool review, and check each memory that it lists against the code as "
        "it is now. If one that an assistant wrote still holds, call confirm; a person's waits for "
        "me. If a memory no longer holds, capture the correction with supersedes set to its id. "
        "Leave one alone if you cannot tell, and change no code. "
        "Then tell me what you did, and which ones wait for me in `superclawd review`.",
    ),
    "learn": SlashCommand(
        "Find lessons in the git history",
        "Call superclawd's tool learn, and read the code of each commit that it lists. If one "
        "holds a constraint that still applies and that the code does not state, accept it with "
        "the lesson in your own words. Otherwise dismiss it. Change no code. Then list what you "
        "saved, and say whether more leads are left.",
    ),
}

# Gemini CLI takes a server that offers nothing at all for broken.
WHILE_IDLE = {
    "why-idle": SlashCommand(
        "Explain why this server has no tools",
        "Tell me this: the plugin's server is idle, as `superclawd setup` has installed another "
        "with the same tools. The plugin's takes over after `superclawd setup CLIENT --remove`, "
        "with `--project` if it was set up for this repository.",
    )
}
