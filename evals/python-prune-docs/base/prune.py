import argparse
from pathlib import Path

parser = argparse.ArgumentParser(description="Deletes all but the newest snapshots.")
parser.add_argument("folder", type=Path)
parser.add_argument("--keep", type=int, choices=range(1, 100), default=7, metavar="N")
parser.add_argument("--dry-run", action="store_true")
parser.add_argument("--list", action="store_true")
arguments = parser.parse_args()

snapshots = sorted(arguments.folder.glob("*.snapshot"), key=lambda path: path.stat().st_mtime)
for snapshot in snapshots[: -arguments.keep]:
    if arguments.list or arguments.dry_run:
        print(snapshot)
    if not arguments.dry_run:
        snapshot.unlink()
