# Reftable needs git 2.45, and hooks in the configuration 2.54.
if [ ! -x "$TOOLS/git-new/bin/git" ]; then
  micromamba create --yes --quiet --prefix "$TOOLS/git-new" -c conda-forge "git>=2.54"
fi
export TEST_NEW_GIT="$TOOLS/git-new/bin/git"
