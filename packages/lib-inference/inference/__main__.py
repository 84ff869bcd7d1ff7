"""python -m inference onnxruntime|pytorch cpu|gpu"""

import importlib
import sys
import time

from fromcaffe import NetError

from .settings import Failure, Settings
from .timing import measure


def main(framework: str, device: str) -> int:
    settings = None
    try:
        settings = Settings(gpu=device == "gpu")
        start = time.perf_counter()
        module = importlib.import_module(f".with_{framework}", __package__)
        import_seconds = time.perf_counter() - start
        measure(module.Runner(settings), settings, import_seconds)
    except (Failure, NetError, OSError) as error:
        print(error, file=sys.stderr)
        return error.status if isinstance(error, Failure) else 1
    except Exception as error:  # the frameworks' own errors have no common class
        if not settings:
            raise
        words = " ".join(str(error).split())[:600]
        print(f"{settings.model}: {type(error).__name__}: {words}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in ("cpu", "gpu"):
        sys.exit(f"usage: {__doc__}")
    sys.exit(main(*sys.argv[1:]))
