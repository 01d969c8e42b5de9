# Runs the hook of client $1, for the Claude Code plugin and the Gemini CLI extension.
if command -v superclawd >/dev/null; then
    exec superclawd hook "$1" --plugin
fi
if grep '"hook_event_name": *"SessionStart"' >/dev/null; then
    echo '{"systemMessage": "The superclawd plugin does nothing, as the program superclawd is not on PATH. Run `pipx install .` in a clone of its repository, as its README says. Then start again, and check in /mcp that it has connected."}'
fi
