"""A real Neovim with our plugin, driven by keys and read from its screen."""

import re
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pynvim

from support.project import eventually

PLUGIN = Path(__file__).parents[2] / "editors" / "nvim"

# Messages are recorded and questions are answered from a queue, as a picker plugin might.
_STAND_INS = """
_G.messages, _G.answers = {}, {}
vim.notify = function(message) table.insert(messages, message) end
vim.ui.input = function(_, done) done(table.remove(answers, 1)) end
vim.ui.select = function(items, options, done)
  local wanted = table.remove(answers, 1)
  for index, item in ipairs(items) do
    if wanted and (options.format_item or tostring)(item):find(wanted, 1, true) then
      return done(item, index)
    end
  end
  done()
end
"""
_SCREEN = """
vim.cmd.redraw()
local rows = {}
for row = 1, vim.o.lines do
  local cells = {}
  for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
  rows[row] = table.concat(cells):gsub(" +$", "")
end
return rows
"""


class Neovim:
    def __init__(self, api):
        self.api = api
        self.lua = api.exec_lua
        self.command = api.command

    def set_up(self, options="nil"):
        self.lua("vim.opt.runtimepath:append(...)", str(PLUGIN))
        self.lua(f"require('superclawd').setup({options})")

    def type(self, keys):
        self.api.input(keys)

    def answer(self, *answers):
        self.lua("_G.answers = ...", answers)

    def screen(self):
        assert not self.api.api.get_mode()["blocking"], "Neovim is waiting for a key"
        return self.lua(_SCREEN)

    def row_with(self, *texts):
        """Wait for a row of the screen that has all of these."""
        return self.until(lambda: self._find(texts))

    def until_gone(self, *texts):
        self.until(lambda: not self._find(texts))

    def message(self, text):
        return self.until(lambda: next((m for m in self.messages() if text in m), None))

    def messages(self):
        return self.lua("return messages")

    def go_to(self, text):
        """Put the cursor on the first line of this buffer with the text."""
        self.until(
            lambda: self.lua("vim.fn.cursor(1, 1) return vim.fn.search(..., 'c')", rf"\V{text}")
        )

    def click(self, text):
        row = self.row_with(text)
        at = (0, self.screen().index(row), row.index(text) + 3)
        for action in ("press", "release"):
            self.api.api.input_mouse("left", action, "", *at)

    def clients(self):
        return self.lua(
            "return vim.tbl_map(function(c) return c.name end, vim.lsp.get_clients({bufnr = 0}))"
        )

    def servers(self):
        children = psutil.Process(self.api.funcs.getpid()).children()
        return [child for child in children if "superclawd-ls" in child.name()]

    def until(self, look):
        try:
            return eventually(look, 30)
        except AssertionError as error:
            error.add_note("\n".join([*self.screen(), *self.messages()]))
            raise

    def _find(self, texts):
        return next((row for row in self.screen() if all(text in row for text in texts)), None)


@contextmanager
def started(program, folder, init="NORC"):
    arguments = ["--embed", "-n", "-i", "NONE", "-u", str(init), "--cmd", f"cd {folder}"]
    api = pynvim.attach("child", argv=[program, *arguments])
    try:
        api.ui_attach(120, 44, rgb=True, ext_linegrid=True)
        api.command("set cmdheight=3")
        api.exec_lua(_STAND_INS)
        editor = Neovim(api)
        yield editor
        said = "\n".join([api.funcs.execute("messages"), *editor.messages()])
        assert not re.search(r"E\d+:|traceback", said), said
    finally:
        with suppress(OSError, EOFError):
            api.input("<Esc>")
            api.quit()
        api.close()
