-- Coroutines, so that a command that asks the user and then the server reads top to bottom.
local text = require("superclawd.text")

local M = {}

local SHORTEST_TITLE = 12

--- Cut a long message's quoted title, if that is enough for it to fit.
local function fitted(message)
  local before, title, after = message:match("^(.-“)(.-)(”.*)$")
  local width = title and text.message_width() - vim.api.nvim_strwidth(before .. after) or 0
  return width < SHORTEST_TITLE and message or before .. text.shortened(title, width) .. after
end

function M.notify(message, level)
  local names_us = vim.startswith(message, "superclawd ") or message:find("(:Superclawd ", 1, true)
  local prefix = names_us and "" or "superclawd: "
  vim.notify(fitted(prefix .. message), level or vim.log.levels.INFO)
end

--- End the running task, and tell the user why.
function M.fail(message, kind)
  -- selene: allow(incorrect_standard_library_use)
  error({ message = message, kind = kind }, 0)
end

local function report(problem)
  local expected = type(problem) == "table"
  local message = expected and problem.message or debug.traceback(problem)
  -- Later, because Neovim shows an error from inside an autocommand as a crash of the plugin.
  vim.schedule_wrap(M.notify)(message, vim.log.levels.ERROR)
end

function M.run(work, ...)
  coroutine.wrap(xpcall)(work, report, ...)
end

--- For work that nobody asked for, whose refusals are not worth a message.
function M.run_quietly(work, ...)
  coroutine.wrap(xpcall)(work, function(problem)
    if type(problem) ~= "table" then
      report(problem)
    end
  end, ...)
end

--- Call `start` with a callback, and give what the callback is first called with.
function M.await(start)
  local running, answered = coroutine.running(), false
  start(vim.schedule_wrap(function(...)
    if not answered then
      answered = true
      coroutine.resume(running, ...)
    end
  end))
  return coroutine.yield()
end

function M.select(items, prompt, format_item)
  return M.await(function(done)
    vim.ui.select(items, { prompt = prompt, format_item = format_item, kind = "superclawd" }, done)
  end)
end

function M.input(prompt, default)
  return M.await(function(done)
    vim.ui.input({ prompt = prompt, default = default }, done)
  end)
end

--- A function that runs `work` once calls to it have paused.
function M.debounced(milliseconds, work)
  local latest = 0
  return function()
    latest = latest + 1
    local mine = latest
    vim.defer_fn(function()
      if mine == latest then
        work()
      end
    end, milliseconds)
  end
end

return M
