"""Reading TOML, with one error for all that can be wrong with it."""

from typing import Any

from superclawd_ls.model.errors import InvalidInput


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib  # a hook seldom has such a file to read

    try:
        table = tomllib.loads(text.removeprefix("\ufeff"))
        repr(table)  # Python reads a hexadecimal number of any length, but cannot print it
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(str(error)) from None
    except RecursionError:
        raise InvalidInput("it is nested too deeply") from None
    except ValueError:
        raise InvalidInput("a number is too long") from None
    return table
