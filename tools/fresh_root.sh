# Trying the checkout on a Debian that has nothing installed.

# in_fresh_debian SUITE [COMMAND]: runs the README's two commands, or COMMAND, in a copy of the checkout.
in_fresh_debian() {
    local suite=$1 command=${2:-./dev run && ./dev test} mirror
    need debootstrap git
    update_lists
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)

    # Outside the checkout, whose tools would otherwise walk through it.
    fresh=$(mktemp -d "/var/tmp/millrace-$suite-XXXXXX")
    trap '"${as_root[@]}" rm -rf --one-file-system "$fresh"' EXIT
    chmod 755 "$fresh"
    echo "Making a fresh Debian $suite in $fresh" >&2
    quietly "${as_root[@]}" unshare --mount debootstrap --variant=minbase "$suite" "$fresh" ${mirror:+"$mirror"}
    "${as_root[@]}" cp /etc/hosts "$fresh/etc/hosts"
    "${as_root[@]}" mkdir "$fresh/millrace"
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --ignore-failed-read -T - -c | "${as_root[@]}" tar -C "$fresh/millrace" -x

    # The mounts exist only in a namespace of their own, so that removing the folder cannot reach through them.
    # shellcheck disable=SC2016
    "${as_root[@]}" unshare --mount sh -ec '
        mount --bind "$1" "$1" # Or the table of mounts would not say what kind of disk the root is.
        for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
        exec chroot "$1" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin ${http_proxy:+http_proxy="$http_proxy"} \
            bash -c "cd /millrace && $2"' sh "$fresh" "$command"
}
