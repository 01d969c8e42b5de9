-- Saving a memory in one step, and taking it back.
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local latest

--- Without a range the command saves a note, which is easy to do by mistake.
local function place_of(memory)
  local anchor = memory.anchors[1]
  if not anchor then
    return "as a note"
  elseif not anchor.start_line then
    return "for this file"
  elseif anchor.start_line == anchor.end_line then
    return "for line " .. anchor.start_line
  end
  return ("for lines %d-%d"):format(anchor.start_line, anchor.end_line)
end

--- `subject` has the request's `uri`, and a `range` or `anchor = false`.
function M.save(subject, text)
  if not text or text == "" then
    text = task.input("Remember: ")
  end
  if not text or vim.trim(text) == "" then
    return
  end
  local saved = server.ask("capture", vim.tbl_extend("error", subject, { text = text }))
  if saved.outcome == "duplicate" then
    latest = nil
    return task.notify("already remembered")
  end
  latest = { uri = subject.uri, id = saved.memory.id }
  local redacted = saved.redactions > 0 and ", with a secret taken out" or ""
  local said = ("remembered %s%s"):format(place_of(saved.memory), redacted)
  task.notify(said .. " (:Superclawd undo takes it back)")
end

local function current_file()
  if not server.is_ordinary(0) then
    task.fail("this buffer is not a file; :Superclawd remember with no range saves a note")
  elseif not vim.uv.fs_stat(vim.api.nvim_buf_get_name(0)) then
    task.fail("write the file first")
  end
  return server.here()
end

function M.selection(first, last)
  local range =
    { start = { line = first - 1, character = 0 }, ["end"] = { line = last, character = 0 } }
  return { uri = current_file(), range = range }
end

function M.file(text)
  M.save({ uri = current_file() }, text)
end

function M.note(text)
  M.save({ uri = server.here(), anchor = false }, text)
end

function M.undo()
  server.ask("forget", latest or task.fail("there is nothing to undo"))
  latest = nil
  task.notify("taken back")
end

return M
