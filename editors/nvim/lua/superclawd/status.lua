-- The text for a status line. It is kept ready, as status lines are drawn very often.
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local PAUSE_MS = 300

local text = ""
local is_wanted = false

local function summary(review)
  if not review.enabled then
    return ""
  end
  local parts = { "◆ " .. review.memories }
  if review.profile ~= "default" then
    table.insert(parts, review.profile)
  end
  if review.waiting > 0 then
    table.insert(parts, review.waiting .. " to review")
  end
  if review.pending > 0 then
    table.insert(parts, "↑" .. review.pending)
  end
  if #review.problems > 0 then
    table.insert(parts, "⚠")
  end
  return table.concat(parts, " · ")
end

local function update()
  local client = server.client()
  text = client and client.initialized and summary(server.ask("review", { topics = false })) or ""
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
  local review = server.ask("review", { topics = false })
  local counts = ("%s, profile %s: %d in all, %d to review"):format(
    review.repository,
    review.profile,
    review.memories,
    review.waiting
  )
  return vim.iter({ { counts }, review.notes, review.problems }):flatten():join("\n")
end

return M
