#!/usr/bin/env bash
# Makes the release archive for this machine's platform, and prints its path.
set -euo pipefail

usage() {
    cat <<'EOF'
Make okaeri-VERSION-PLATFORM.tar.gz and its .sha256 file, and print the archive's path.

Usage: package.sh [--from DIR] [--out DIR]

  --from DIR  Take the executables from DIR [default: build them]
  --out DIR   Put the archive into DIR [default: package in cargo's target folder]
EOF
}

fail() {
    printf 'package.sh: %s\n' "$1" >&2
    exit 1
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

repository=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$repository/target}
from=
out=$target/package

while (($#)); do
    case $1 in
    --from=?*) from=${1#*=} ;;
    --out=?*) out=${1#*=} ;;
    --from | --out)
        [[ ${2:-} && $2 != -* ]] || fail "$1 needs a folder"
        if [[ $1 == --from ]]; then from=$2; else out=$2; fi
        shift
        ;;
    -h | --help)
        usage
        exit
        ;;
    *) fail "unknown option $1; see --help" ;;
    esac
    shift
done

suffix=
case $(uname -s) in
Darwin) system=macos ;;
MINGW* | MSYS* | CYGWIN*) system=windows suffix=.exe ;;
*) system=$(uname -s | tr '[:upper:]' '[:lower:]') ;;
esac

if [[ ! $from ]]; then
    cargo build --locked --profile dist --features server \
        --manifest-path "$repository/Cargo.toml" --target-dir "$target" >&2 ||
        fail "the build failed; cargo's message is above."
    from=$target/dist
fi

programs=(okaeri okaeri-{session-start,first,pre-compact,post-compact,answer,recall,rule})
[[ ! -f $from/okaeri-server$suffix ]] || programs+=(okaeri-server)
for program in "${programs[@]}"; do
    [[ -f $from/$program$suffix ]] || fail "$from/$program$suffix is missing"
done

version=$("$from/okaeri" --version)
name=okaeri-${version##* }-$system-$(uname -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/$name

umask 022
mkdir -p "$tree/bin" "$tree/completions"
for program in "${programs[@]}"; do
    cp "$from/$program$suffix" "$tree/bin"
done
cp -R "$repository"/install/{install.sh,.claude-plugin,plugin} "$repository"/{LICENSE,README.md,README.ru.md,docs} "$tree"
if [[ -f $tree/bin/okaeri-server && -f $repository/install/okaeri-server.service ]]; then
    cp "$repository/install/okaeri-server.service" "$tree"
fi
chmod 755 "$tree"/bin/* "$tree/install.sh"
for pair in bash:okaeri.bash zsh:_okaeri fish:okaeri.fish powershell:okaeri.ps1; do
    "$from/okaeri" completions "${pair%:*}" >"$tree/completions/${pair#*:}"
done

(cd "$tree" && find . -type f | LC_ALL=C sort | while IFS= read -r file; do sha256 "${file#./}"; done) >"$scratch/sums"
mv "$scratch/sums" "$tree/SHA256SUMS"

# Through stdout, because GNU tar takes `C:` in an archive's path for a host. The variable keeps
# macOS from adding `._` files.
COPYFILE_DISABLE=1 tar -czf - -C "$scratch" "$name" >"$scratch/$name.tar.gz"
(cd "$scratch" && sha256 "$name.tar.gz" >"$name.tar.gz.sha256")
mkdir -p "$out"
mv -f "$scratch/$name".tar.gz{,.sha256} "$out"
printf '%s\n' "$out/$name.tar.gz"
