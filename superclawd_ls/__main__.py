"""The program `superclawd`."""

import sys


def main() -> None:
    if None in (sys.stdin, sys.stdout, sys.stderr):
        from superclawd_ls.system.process import open_closed_streams

        open_closed_streams()
    if sys.argv[1:2] == ["hook"]:  # importing click would take longer than the whole hook
        from superclawd_ls.assistants import hook

        hook.run(sys.argv[2:])

    from superclawd_ls.system.process import keep_libraries_small, loading_code

    keep_libraries_small()
    with loading_code():
        from superclawd_ls.cli.app import app

    app(prog_name="superclawd")


if __name__ == "__main__":
    main()
