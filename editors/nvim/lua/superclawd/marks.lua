-- Signs and lenses. Neovim 0.12 can leave a second server's lenses undrawn, so we draw our own.
local config = require("superclawd.config")
local server = require("superclawd.server")
local task = require("superclawd.task")
local text = require("superclawd.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("superclawd.marks")
local SIGN_PRIORITY = 7 -- below diagnostics, above git signs
local CLICK_PREFIX_CHARS = 8
local SIGN_WIDTH = 2

local drawn = {} -- by buffer: marks, lenses, and the width and changedtick that they were drawn for

--- The columns for text in the narrowest window that shows the buffer.
local function width_for(buf)
  local width = vim.o.columns
  for _, window in ipairs(vim.fn.win_findbuf(buf)) do
    local info = vim.fn.getwininfo(window)[1]
    width = math.min(width, info.width - info.textoff)
  end
  return width - SIGN_WIDTH -- which may be yet to appear
end

--- Put a line's lenses after it, or above it if the window would cut them off.
local function draw_lenses(buf, line, lenses)
  local code = vim.api.nvim_buf_get_lines(buf, line, line + 1, false)[1] or ""
  local indent = (" "):rep(vim.fn.strdisplaywidth(code:match("^%s*")))
  local after, above, needed = {}, {}, vim.fn.strdisplaywidth(code)
  for index, lens in ipairs(lenses) do
    local highlight = vim.tbl_get(lens, "data", "stale") and "SuperclawdStale" or "SuperclawdLens"
    after[index] = { (index > 1 and "  " or " ") .. lens.command.title, highlight }
    local title = text.shortened(lens.command.title, drawn[buf].width - #indent)
    above[index] = { { indent .. title, highlight } }
    needed = needed + vim.api.nvim_strwidth("  " .. lens.command.title)
  end
  local look = { virt_text = after, hl_mode = "combine", strict = false }
  if needed > drawn[buf].width and line > 0 then -- Neovim hides what is above the first line
    look = { virt_lines = above, virt_lines_above = true, strict = false }
  end
  vim.api.nvim_buf_set_extmark(buf, namespace, line, 0, look)
end

local function draw(buf, marks, lenses)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  drawn[buf] =
    { marks = marks, lenses = lenses, width = width_for(buf), tick = vim.b[buf].changedtick }
  for _, mark in ipairs(config.options.signs and marks or {}) do
    vim.api.nvim_buf_set_extmark(buf, namespace, mark.line, 0, {
      sign_text = mark.stale and "⚠" or "◆",
      sign_hl_group = mark.stale and "SuperclawdStale" or "SuperclawdMemory",
      priority = SIGN_PRIORITY,
      strict = false,
    })
  end
  local by_line = vim.defaulttable() -- as separate marks on one line are drawn in no set order
  for _, lens in ipairs(lenses) do
    table.insert(by_line[lens.range.start.line], lens)
  end
  for line, together in pairs(by_line) do
    draw_lenses(buf, line, together)
  end
end

function M.fit_to_windows()
  for buf, last in pairs(drawn) do
    if last.tick == vim.b[buf].changedtick and last.width ~= width_for(buf) then
      draw(buf, last.marks, last.lenses)
    end
  end
end

function M.refresh(buf)
  task.run_quietly(function()
    local tick, uri = vim.b[buf].changedtick, vim.uri_from_bufnr(buf)
    local marks = server.request("superclawd/marks", { uri = uri }, buf).marks
    if not vim.api.nvim_buf_is_loaded(buf) then
      return
    end
    local lenses = server.request("textDocument/codeLens", { textDocument = { uri = uri } }, buf)
    -- After an edit the server publishes again, and that draws them.
    if vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].changedtick == tick then
      draw(buf, marks, lenses or {})
    end
  end)
end

function M.clear(buf)
  drawn[buf] = nil
  if vim.api.nvim_buf_is_valid(buf) then
    vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  end
end

function M.clear_all()
  for buf in pairs(drawn) do
    M.clear(buf)
  end
end

--- The memories on the cursor's line, or with `whole_file` all in the buffer.
function M.ids(whole_file)
  local line, ids = vim.fn.line(".") - 1, {}
  for _, mark in ipairs(vim.tbl_get(drawn, vim.api.nvim_get_current_buf(), "marks") or {}) do
    if whole_file or (mark.line <= line and line <= mark.last) then
      vim.list_extend(ids, mark.ids)
    end
  end
  return ids
end

--- What a click on this line's lenses would offer.
function M.ids_of_lenses()
  local ids = {}
  for _, lens in ipairs(vim.tbl_get(drawn, vim.api.nvim_get_current_buf(), "lenses") or {}) do
    if lens.range.start.line == vim.fn.line(".") - 1 then
      vim.list_extend(ids, lens.command.arguments[1].ids)
    end
  end
  return ids
end

local function screen_text(row, first, last)
  local cells = {}
  for column = first, last do
    table.insert(cells, vim.fn.screenstring(row, column))
  end
  return table.concat(cells)
end

--- Other plugins put text after the line too, so only the screen knows where ours is.
local function is_under(mouse, title)
  local prefix = vim.fn.strcharpart(title, 0, CLICK_PREFIX_CHARS)
  local first = math.max(1, mouse.screencol - vim.fn.strdisplaywidth(title) + 1)
  local last = mouse.screencol + vim.fn.strdisplaywidth(prefix) - 1
  return screen_text(mouse.screenrow, first, last):find(prefix, 1, true) ~= nil
end

function M.lens_under_mouse()
  local mouse = vim.fn.getmousepos()
  local buf = mouse.winid ~= 0 and vim.api.nvim_win_get_buf(mouse.winid)
  return vim.iter(vim.tbl_get(drawn, buf, "lenses") or {}):find(function(lens)
    return lens.range.start.line == mouse.line - 1 and is_under(mouse, lens.command.title)
  end)
end

return M
