"""The requests of an editor plugin, made without an editor."""


class Plugin:
    def __init__(self, client):
        self.client = client

    def ask(self, name, **params):
        return self.client.request(f"superclawd/{name}", {"origin": "human", **params})

    def rows(self, group, **params):
        return self.ask("reviewGroup", group=group, **params)["rows"]

    def titles(self, group):
        return [row["title"] for row in self.rows(group)]

    def outline(self):
        return {
            group["id"]: {inner["id"]: inner["count"] for inner in group["groups"]}
            or group["count"]
            for group in self.ask("review")["groups"]
        }

    def act(self, action, *answers, **call):
        """Answer the action's questions in turn, and return its last reply."""
        return self.answer(self.ask("act", action=action, **call), *answers)

    def answer(self, reply, *answers):
        for answer in answers:
            reply = self.ask("act", **reply["call"], answer=answer)
        return reply

    def press(self, outcome, title):
        (button,) = (each for each in outcome["buttons"] if each["title"] == title)
        return self.ask("act", **button["call"])
