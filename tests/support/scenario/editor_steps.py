"""Steps that a person takes in an editor. Lines and columns print one-based."""

import os

from support.scenario.archive import ScenarioError
from support.scenario.editor import Editor
from support.scenario.marks import find_place, split_place
from support.scenario.values import fields

_SEVERITIES = {1: "error", 2: "warning", 3: "info", 4: "hint"}
_AUTOMATIC = 2  # the trigger kind of a light bulb that nobody asked for


def editor(world, *words):
    """Start the editor afresh, with these params for `initialize`."""
    world.stop_server("editor")
    world.person.servers["editor"] = Editor(world, fields(words))


def _editor(world):
    if "editor" not in world.person.servers:
        editor(world)
    return world.person.servers["editor"]


def _place(world, word, quote=None):
    if word.startswith("$"):
        return world.marks[word[1:]]
    file = world.path(split_place(word))
    return find_place(word, file, _editor(world).text(file), quote)


def open_(world, path):
    _editor(world).text(world.path(path))


def close(world, path):
    del _editor(world).texts[world.path(path)]
    _editor(world).tell("didClose", world.path(path))


def type_(world, where, text=None):
    """Type over a place. Without a line, the text takes the place of the whole buffer."""
    place, text = _place(world, where), world.input if text is None else text
    if where.startswith("$") or where != split_place(where):
        _editor(world).change(place.file, text, place)
    else:
        _editor(world).change(place.file, world.unmarked(place.file, text))


def edit(world, path, old, new=None):
    place = _place(world, path, old)
    _editor(world).change(place.file, world.input.removesuffix("\n") if new is None else new, place)


def save(world, path):
    file = world.path(path)
    world.write(file, _editor(world).text(file))
    _editor(world).tell("didSave", file)


def hover(world, *where):
    place, client = _place(world, *where), _editor(world)
    found = client.ask("hover", place.file, position=client.range(place)["start"])
    return found and found["contents"]["value"]


def lenses(world, path):
    found = _editor(world).ask("codeLens", world.path(path))
    return "\n".join(
        f"{lens['range']['start']['line'] + 1}: {lens['command']['title']}" for lens in found
    )


def diagnostics(world, path):
    """Print the latest that were published. Unlike the other steps, it opens no file."""
    _editor(world).catch_up()
    published = _editor(world).diagnostics.get(world.path(path).as_uri())
    if published is None:
        raise ScenarioError(f"nothing was published for {path}; open it first")
    return "\n".join(map(_diagnostic, published))


def _diagnostic(found):
    ends = (found["range"]["start"], found["range"]["end"])
    span = "-".join(f"{end['line'] + 1}:{end['character'] + 1}" for end in ends)
    return f"{span} {_SEVERITIES[found['severity']]}: {found['message']}".replace("\n", "\n  ")


def _offered(world, words):
    context = {"diagnostics": []} | ({"triggerKind": _AUTOMATIC} if "--unasked" in words else {})
    place = _place(world, *(word for word in words if word != "--unasked"))
    client = _editor(world)
    return client.ask("codeAction", place.file, range=client.range(place), context=context)


def actions(world, *where):
    return "\n".join(action["title"] for action in _offered(world, where))


def act(world, title, *where):
    """Run the first code action whose title starts so. An edit prints the lines that differ."""
    offered = _offered(world, where)
    for action in offered:
        if action["title"].startswith(title):
            if "edit" in action:
                return _editor(world).apply(_place(world, *where).file, action["edit"])
            call = {key: action["command"][key] for key in ("command", "arguments")}
            return _editor(world).peer.request("workspace/executeCommand", call)
    raise ScenarioError(f"{title!r} is not among {[action['title'] for action in offered]}")


def _params(world, words):
    """`uri=` takes a path, and `at=` a place, which gives both `uri` and `range`."""
    params = fields(words)
    if isinstance(uri := params.get("uri"), str) and ":" not in uri:
        params["uri"] = world.path(uri).as_uri()
    if where := params.pop("at", None):
        place = _place(world, where)
        params |= {"uri": place.file.as_uri(), "range": _editor(world).range(place)}
    return params


def request(world, method, *words):
    method = method if "/" in method else f"superclawd/{method}"
    return _editor(world).peer.request(method, _params(world, words))


def command(world, name, *words):
    call = {"command": f"superclawd.{name}", "arguments": [_params(world, words)]}
    return _editor(world).peer.request("workspace/executeCommand", call)


def notify(world, method, *words):
    _editor(world).peer.notify(method, _params(world, words))


def answer(world, *titles):
    _editor(world).answers += titles


def as_argument(world, word):
    """Return a mark such as `$margin` as `path:first-last`, and any other word as it is."""
    place = world.marks.get(word[1:]) if word.startswith("$") else None
    return f"{os.path.relpath(place.file, world.person.folder)}:{place.lines}" if place else word


STEPS = {
    step.__name__.removesuffix("_"): step
    for step in (
        *(editor, open_, close, type_, edit, save, answer),
        *(hover, lenses, diagnostics, actions, act, request, command, notify),
    )
}
