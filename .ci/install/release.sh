# Release 0.1.0, built from its commit, for tests in which a teammate has not upgraded. It has an
# environment of its own, as its dependencies are not today's.
export TEST_RELEASE_010="$TOOLS/release-0.1.0/bin/superclawd"
if [ ! -x "$TEST_RELEASE_010" ]; then
  commit=4a58a351d69c193d04d9aa5cafb758dcf74dc229
  git cat-file -e "$commit" 2> /dev/null || git fetch --quiet origin "$commit" # a shallow clone
  python3 -m venv "$TOOLS/release-0.1.0"
  git archive --prefix=source/ "$commit" | tar -x -C "$TOOLS/release-0.1.0"
  # 0.1.0 sets no upper bound on tokenizers, and cannot load its model with 1.0.
  "$TOOLS/release-0.1.0/bin/pip" install -q --no-compile "$TOOLS/release-0.1.0/source" "tokenizers<1"
fi
