"""List the solved tables that are stored on this computer, or delete them."""

import argparse
import shutil

from gamelab.commands import complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="delete them; they can be solved anew")


def run(args: argparse.Namespace) -> int:
    from gamelab._cache import folder, stored

    tables, total, failed = stored(), 0, False
    for table in tables:
        try:
            if args.clear:
                shutil.rmtree(table.path)
        except PermissionError:
            # Windows refuses to delete a file that any process has memory-mapped.
            complain(
                f"Cannot delete {table.title} in {table.path}: it is read-only or in use. "
                "Shut down every notebook that uses it, and clear again."
            )
            failed = True
        else:
            print(f"{table.size / 1e6:>10,.0f} MB  {table.title}  [{table.path.name}]")
            total += table.size
    done = "Deleted" if args.clear else "Stored:"
    print(f"{done} {total / 1e6:,.0f} MB in {folder()}" if tables else f"No tables in {folder()}")
    return int(failed)
