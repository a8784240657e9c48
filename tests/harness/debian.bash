# Unpacks Debian packages from this machine's mirror, of any suite or architecture, and installs none.
# It keeps its files in apt/ of the current directory.

apt_options=(-o APT::Sandbox::User=root)

# debian_choose ARCHITECTURE SUITE...: in place of the machine's own lists of packages.
debian_choose() {
    local mirror
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    mkdir -p apt/lists/partial
    printf "deb [arch=$1] ${mirror:?apt knows no Debian mirror} %s main\n" "${@:2}" >apt/sources.list
    : >apt/status
    apt_options+=(-o "Dir::Etc::sourcelist=$PWD/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null
        -o "Dir::State::lists=$PWD/apt/lists" -o "Dir::State::status=$PWD/apt/status"
        -o "Dir::Cache=$PWD/apt" -o "APT::Architecture=$1")
    apt-get "${apt_options[@]}" -qq update
}

# debian_names PREFIX
debian_names() {
    apt-cache "${apt_options[@]}" pkgnames "$1"
}

# debian_needed PACKAGE...: those that installing these would add.
debian_needed() {
    apt-get "${apt_options[@]}" --simulate --no-install-recommends install "$@" |
        awk '$1 == "Inst" { print $2 }'
}

# debian_unpack DIRECTORY: the packages named on stdin. The directory appears once it is complete.
debian_unpack() {
    local package
    rm -rf apt/download && mkdir -p apt/download/root
    (cd apt/download && xargs apt-get "${apt_options[@]}" -qq download)
    for package in apt/download/*.deb; do
        dpkg-deb --extract "$package" apt/download/root
    done
    mv apt/download/root "$1"
}
