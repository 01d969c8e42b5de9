-- The current file, or some of its lines, as the params of a request.
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

function M.file()
  if not server.is_ordinary(0) then
    task.fail("this buffer is not a file; :Superclawd remember with no range saves a note")
  elseif not vim.uv.fs_stat(vim.api.nvim_buf_get_name(0)) then
    task.fail("write the file first")
  end
  return { uri = server.here() }
end

function M.lines(first, last)
  local range =
    { start = { line = first - 1, character = 0 }, ["end"] = { line = last, character = 0 } }
  return { uri = M.file().uri, range = range }
end

return M
