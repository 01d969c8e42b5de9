-- Signs and lenses. Neovim 0.12 can leave a second server's lenses undrawn, so we draw our own.
local config = require("superclawd.config")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local namespace = vim.api.nvim_create_namespace("superclawd.marks")
local SIGN_PRIORITY = 7 -- below diagnostics, above git signs
local CLICK_PREFIX_CHARS = 8

local drawn = {} -- by buffer: { marks = …, lenses = … }

local function draw(buf, marks, lenses)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  drawn[buf] = { marks = marks, lenses = lenses }
  for _, mark in ipairs(config.options.signs and marks or {}) do
    vim.api.nvim_buf_set_extmark(buf, namespace, mark.line, 0, {
      sign_text = mark.stale and "⚠" or "◆",
      sign_hl_group = mark.stale and "SuperclawdStale" or "SuperclawdMemory",
      priority = SIGN_PRIORITY,
      strict = false,
    })
  end
  local texts = {} -- by line, as separate marks on one line are drawn in no set order
  for _, lens in ipairs(lenses) do
    local line, title = lens.range.start.line, lens.command.title
    local highlight = vim.tbl_get(lens, "data", "stale") and "SuperclawdStale" or "SuperclawdLens"
    texts[line] = texts[line] or {}
    table.insert(texts[line], { (#texts[line] > 0 and "  " or " ") .. title, highlight })
  end
  for line, text in pairs(texts) do
    vim.api.nvim_buf_set_extmark(buf, namespace, line, 0, {
      virt_text = text,
      hl_mode = "combine",
      strict = false,
    })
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
