import pathlib
import subprocess

import pytest


@pytest.fixture(scope="session")
def pretend(tmp_path_factory):
    """The flags that measure pretend.c, whose times are the same on any machine."""
    program = tmp_path_factory.mktemp("pretend") / "pretend"
    source = pathlib.Path(__file__).with_name("pretend.c")
    subprocess.run(["cc", "-O1", "-static", source, "-o", program], check=True)
    return [
        f'--cmd={program} "$CKX_VARIANT_DIR/flags" {{seed}}',
        '--build=echo {flags*} > "$CKX_VARIANT_DIR/flags"',
        "--counters=no",
    ]
