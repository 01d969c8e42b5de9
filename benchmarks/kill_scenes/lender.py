"""Killing the server that lends its model, while a command borrows it."""

import multiprocessing

from benchmarks.kill_scenes.scene import Commands, Scene
from benchmarks.lenders import start_lender, without_vectors
from benchmarks.soundness import made_up_lesson
from benchmarks.stores import CLI


class Lender(Scene):
    def commands(self) -> Commands:
        self.server = start_lender([*CLI, "mcp"], self.root, self.home)
        return [*self.importing(40), ["remember", made_up_lesson(self.chance)]]

    def kill(self, process: multiprocessing.Process) -> bool:
        self.server.process.kill()
        return process.is_alive()

    def rerun(self, commands: Commands) -> None:
        """The borrower was not killed, so it must have finished by itself."""
        self.server.process.kill()
        self.server.process.communicate()
        self.has_finished = len(self.replies) == len(commands)
        self.acknowledged.update(self.promised)

    def faults_after_rerun(self) -> list[str]:
        faults = super().faults_after_rerun() + without_vectors(self.home)
        return faults if self.has_finished else [*faults, "the borrower failed"]
