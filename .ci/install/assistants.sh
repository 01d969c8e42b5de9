# From their makers' packages. Tests give them a scratch HOME and a scripted model on loopback.
if ! command -v npm > /dev/null; then
  [ -x "$TOOLS/node/bin/npm" ] ||
    micromamba create --yes --quiet --prefix "$TOOLS/node" -c conda-forge "nodejs=22"
  export PATH="$TOOLS/node/bin:$PATH"
fi
npm install --prefix "$TOOLS/assistants" --ignore-scripts --no-audit --no-fund --loglevel error \
  @anthropic-ai/claude-code@2.1.358 @github/copilot@1.0.102 opencode-ai@1.19.5 \
  @google/gemini-cli@0.72.0 @openai/codex@0.177.3 @modelcontextprotocol/sdk@1.32.3
export TEST_ASSISTANTS="$TOOLS/assistants/node_modules"
