-- The text for a status line. It is kept ready, as status lines are drawn very often.
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local PAUSE_MS = 300

local text = ""
local is_wanted = false

local function update()
  local client = server.client()
  local review = client and client.initialized and server.ask("review", { topics = false })
  text = review and review.enabled and "◆ " .. review.status.text or ""
  vim.cmd.redrawstatus({ bang = true })
end

M.refresh = task.debounced(PAUSE_MS, function()
  if is_wanted then
    task.run_quietly(update)
  end
end)

function M.text()
  if not is_wanted then
    is_wanted = true
    M.refresh()
  end
  return text
end

function M.describe()
  local status = server.ask("review", { topics = false }).status
  return status.text .. "\n" .. status.details
end

return M
