"""Putting back what a teammate on 0.1.0 dropped from a file by rewriting it."""

from superclawd_ls.model.sharing import Channel
from superclawd_ls.sharing import file_format
from superclawd_ls.sharing.first_release import first_release_writes
from superclawd_ls.sharing.mirror import Mirror
from superclawd_ls.sharing.remote_refs import trailer
from superclawd_ls.system.logs import log


def put_back(channel: Channel, pusher: Mirror, since: str | None) -> bool:
    """Mend the files that were rewritten after `since`, and return whether that was pushed.

    It sends only what the ref's own history holds. A refusal is no error: every member tries once,
    and the change is not this person's.
    """
    tip = channel.tip
    if since is None or tip is None or tip == since or not pusher.contains(tip, since):
        return False
    writes = first_release_writes(pusher.commits(since, tip))
    rewrites = {path: each for path, each in writes.items() if each.before.strip("0")}
    contents = pusher.read([blob for e in rewrites.values() for blob in (e.before, e.after)])
    files = {}
    for path, former, data in zip(rewrites, contents, contents, strict=False):
        if former and data and (whole := file_format.mended(data, former, channel.tier)) != data:
            files[path] = whole
    if not files:
        return False
    message = f"Restore the lines that release 0.1.0 dropped\n\n{trailer(channel.tier)}\n"
    if refusal := pusher.push(pusher.commit(tip, files, message), channel.ref, tip):
        log.info("could not restore what 0.1.0 dropped (%s)", refusal)
    return not refusal
