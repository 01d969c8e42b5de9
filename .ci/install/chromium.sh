if ! command -v chromium > /dev/null; then
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core
fi
TEST_CHROMIUM="$(command -v chromium)"
export TEST_CHROMIUM
