for version in 0.11 0.12; do
  if [ ! -x "$TOOLS/nvim-$version/bin/nvim" ]; then
    micromamba create --yes --quiet --prefix "$TOOLS/nvim-$version" -c conda-forge "nvim=$version"
  fi
done
export TEST_NVIM_011="$TOOLS/nvim-0.11/bin/nvim"
export TEST_NVIM_012="$TOOLS/nvim-0.12/bin/nvim"
