# Sourced by scripts that need Debian's packages or their sources without installing them.

# start_downloads FOLDER ARCHITECTURE: makes `debian` an apt-get that has lists of its own in that folder.
start_downloads() {
  apt_folder=$1 apt_architecture=$2
  mkdir -p "$apt_folder"/{lists,archives}/partial
  local suite
  # shellcheck disable=SC1091
  suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
  printf '%s http://deb.debian.org/debian %s main\n' deb "$suite" deb-src "$suite" >"$apt_folder/sources.list"
  debian update
}

debian() {
  apt-get -qq -o Dir::Etc::sourcelist="$apt_folder/sources.list" -o Dir::Etc::sourceparts=- -o Dir::State="$apt_folder" \
    -o Dir::State::status=/dev/null -o Dir::Cache="$apt_folder" -o APT::Architecture="$apt_architecture" \
    -o APT::Architectures="$apt_architecture" -o APT::Sandbox::User="$(id -un)" "$@" >/dev/null
}

# unpack_downloads FOLDER: what `debian install --download-only` has fetched, with links that stay within that folder.
unpack_downloads() {
  for package in "$apt_folder"/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
  find "$1" -type l -lname '/*' ! -lname "$1/*" | while read -r link; do ln -sfn "$1$(readlink "$link")" "$link"; done
}
