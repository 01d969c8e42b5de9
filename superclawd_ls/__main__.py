"""The program `superclawd`."""

from superclawd_ls.system.process import keep_libraries_small


def main() -> None:
    keep_libraries_small()
    from superclawd_ls.cli.app import app

    app(prog_name="superclawd")


if __name__ == "__main__":
    main()
