"""A command that copies its input, and can be told to fail or hang while its result is written."""

import sys
import time
from dataclasses import dataclass

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, output_path, path, text
from actionmine.flow import POSITION
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result
from mr_jobs.command import Command


@dataclass(frozen=True, kw_only=True)
class CopyOptions(Options):
    """Copying."""

    rules: str | None = option(None, path, "FILE", "a file that is read")
    save: str | None = option(None, output_path, "FILE", "a file that is written")
    report: str | None = option(None, output_path, "FILE", "another, which is written last")
    then: str | None = option(None, text, "fail|hang", "what happens at the very end")
    read: ReadOptions = group(ReadOptions)


class Copy(Command):
    """Copy a table."""

    NAME = "copy"
    EXAMPLE = "copy table.csv"
    OPTIONS = CopyOptions

    def produce(self, engine, intake, options):
        def end():
            if options.then == "fail":
                raise UserError("a late failure")
            if options.then == "hang":
                print("hanging", file=sys.stderr, flush=True)
                time.sleep(60)
            return b"report"

        def frames():
            yield from (frame.drop(POSITION) for frame in engine.read(intake, intake.columns).values("rows"))
            if not options.report:
                end()

        files = {options.save: lambda: b"saved", options.report: end}
        return Result(frames, ["Copied."], files={name: make for name, make in files.items() if name})


if __name__ == "__main__":
    Copy.run()
