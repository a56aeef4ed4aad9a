"""Pack the installed dependencies for cluster nodes that have only Python.

Run it with the nodes' Python version, on their kind of machine. Then add `--archives FILE` to a command.
"""

import argparse
import sys
from pathlib import Path

from actionmine.base.errors import UserError
from mr_jobs.runners.packing import write_pack
from mr_jobs.runners.task_start import python_tag


def main() -> int:
    parser = argparse.ArgumentParser(prog="actionmine pack", description=__doc__)
    parser.add_argument("file", metavar="FILE.tar.gz", type=Path, help="the pack to write")
    target = parser.parse_args().file
    try:
        count = write_pack(target)
    except (UserError, OSError) as error:
        print(f"actionmine pack: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print(f"Packed {count} packages for {python_tag()}. Use them with --archives {target}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
