#!/bin/bash
# during_a_build.sh PROGRAM: runs each case of during_a_build.cpp from empty caches.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for action in return exit fork interrupt; do
  CLFILTER_CACHE_DIR=$folder/$action POCL_CACHE_DIR=$folder/$action CUDA_CACHE_DISABLE=1 timeout 120 "$1" $action ||
    { echo "$action during a build: status $?" && exit 1; }
done
