install_from_conda() { # folder, program, packages
  if [ ! -x "$TOOLS/$1/bin/$2" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/$1" -c conda-forge "${@:3}"
  fi
}
install_from_conda code-server code-server code-server=4.114.0
install_from_conda helix hx helix=25.07.1
install_from_conda lua-lint selene selene=0.29 stylua=2.5
export TEST_CODE_SERVER="$TOOLS/code-server/bin/code-server"
export TEST_HELIX="$TOOLS/helix/bin/hx"
export TEST_SELENE="$TOOLS/lua-lint/bin/selene"
export TEST_STYLUA="$TOOLS/lua-lint/bin/stylua"

# A real language server for ours to sit beside. It needs another pygls, so it lives apart.
export TEST_JEDI="$TOOLS/jedi/bin/jedi-language-server"
if [ ! -x "$TEST_JEDI" ]; then
  python3 -m venv "$TOOLS/jedi" && "$TOOLS/jedi/bin/pip" install -q jedi-language-server==0.47.0
fi

npm --prefix editors/vscode ci --no-audit --no-fund --loglevel error
