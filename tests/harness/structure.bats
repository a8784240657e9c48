#!/usr/bin/env bats
# The rules of docs/developing.md on the shape of the source tree.

load common

setup() {
    cd "$SOURCE_DIR" || return
}

# Prints "FOLDER INCLUDED-FOLDER" once for each pair.
folder_includes() {
    grep --recursive --only-matching --perl-regexp --include='*.[ch]' --include='*.def' \
        '^#include "\K[^"]+/[^"]+' "$@" | sed -E 's|/[^/]*:| |; s|/[^/]*$||' | sort --unique
}

@test "no folders include each other, directly or in a longer circle" {
    run folder_includes lib spank validator
    assert_output_has "validator/state validator/codec"
    tsort <<<"$output"
}

@test "the two halves share only lib" {
    run folder_includes lib spank validator
    assert_equal "$(grep -E '^(lib\S* (spank|validator)|spank\S* validator|validator\S* spank)' <<<"$output")" ""
}

@test "no folder has more than 20 C files" {
    run awk '$1 > 20' < <(find lib spank validator -name '*.c' -printf '%h\n' | sort | uniq --count)
    assert_equal "$output" ""
}

@test "only layouts, findings and the steps of a conversion name a release of Slurm" {
    run grep --recursive --files-with-matches --include='*.[ch]' -E '\bR[0-9]{2}_[0-9]{2}\b' lib validator
    assert_output_has validator/layouts/facts.h
    assert_equal "$(grep -vE '^validator/(layouts/|findings/|convert/steps\.c$)' <<<"$output")" ""
}
