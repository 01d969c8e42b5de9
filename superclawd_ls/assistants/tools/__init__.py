"""The MCP tools, by name. Their replies are written for a model."""

from superclawd_ls.assistants.tools import captures, doubts, guards, leads, lookups

TOOLS = {
    "capture": captures.CAPTURE,
    "recall": lookups.RECALL,
    "get_memories": lookups.GET_MEMORIES,
    "memories_for_file": lookups.MEMORIES_FOR_FILE,
    "confirm": doubts.CONFIRM,
    "withdraw": captures.WITHDRAW,
    "review": doubts.REVIEW,
    "guard": guards.GUARD,
    "learn": leads.LEARN,
}
