#!/usr/bin/env bash
# Installs the net's description. It has no weights: the engine seeds them when none are given.
set -euo pipefail

package=${PACKAGE_DIR:-$(dirname "${BASH_SOURCE[0]}")}
install -D -m 644 "$package/deploy.prototxt" "${INSTALL_DIR:-install}/deploy.prototxt"
