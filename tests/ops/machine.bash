# A machine to install on: /usr, /etc and /var are overlays that end with the test's namespace.
# Nothing of the build tree is on PATH.

# shellcheck source=../harness/cluster.bash
source "${BASH_SOURCE[0]%/*}/../harness/cluster.bash"
# shellcheck source=helpers.bash
source "${BASH_SOURCE[0]%/*}/helpers.bash"

PATH=/usr/local/bin:/usr/sbin:/usr/bin:$SLURM_PREFIX/sbin:$SLURM_PREFIX/bin
[[ $SLURM_PREFIX == /usr ]] || PATH=$SLURM_PREFIX/sbin:$SLURM_PREFIX/bin:$PATH
export PACKAGES=$BUILD_DIR/packages
unset MAKEFLAGS MAKELEVEL MFLAGS

machine_prepare() {
    local top
    for top in usr etc var; do
        mkdir -p "/run/overlay/$top"/{upper,work}
        mount -t overlay -o "lowerdir=/$top,upperdir=/run/overlay/$top/upper,workdir=/run/overlay/$top/work" \
            overlay "/$top"
    done
    # Where /lib is no link into /usr, a package would write to the real one.
    [[ -L /lib ]] || fail "needs a merged /usr"
    keep_state_on_disk
    cluster_prepare
}
