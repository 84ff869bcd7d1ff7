#!/usr/bin/env bash
# Installs the Python package. Its user brings the framework.
set -euo pipefail

package=${PACKAGE_DIR:-$(dirname "${BASH_SOURCE[0]}")}
install -D -m 644 -t "${INSTALL_DIR:-install}/python/inference" "$package"/inference/*.py
