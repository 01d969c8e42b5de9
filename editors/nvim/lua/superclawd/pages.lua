-- A memory as a Markdown buffer. Writing the buffer updates the memory.
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

M.PATTERN = "superclawd://memory/*"

local MAX_SHARE_OF_SCREEN = 0.5

local repositories = {} -- by buffer name
local bases = {} -- by buffer: the page that it was filled with
local sittings = {} -- by buffer: the name under which its writes are one step in the history

function M.id_of(buf)
  return vim.api.nvim_buf_get_name(buf):match("^superclawd://memory/(.+)%.md$")
end

function M.name_for(uri, id)
  local name = ("superclawd://memory/%s.md"):format(id)
  repositories[name] = uri
  return name
end

function M.window_of(id)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return M.id_of(vim.api.nvim_win_get_buf(window)) == id
  end)
end

local function subject(buf)
  return { uri = vim.b[buf].superclawd_uri, id = M.id_of(buf) or "" }
end

local function content(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n") .. "\n"
end

local function fill(buf, page)
  if page.text ~= content(buf) then
    local lines = vim.split(page.text:gsub("\n$", ""), "\n")
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  end
  bases[buf] = page.text
  vim.bo[buf].modified = false
end

--- A stale memory's diff comes before its text, and a split of a split has no room for both.
function M.show_text()
  vim.wo[0][0].linebreak = true
  local wanted = math.min(vim.fn.line("$"), math.floor(vim.o.lines * MAX_SHARE_OF_SCREEN))
  vim.api.nvim_win_set_height(0, math.max(wanted, vim.api.nvim_win_get_height(0)))
  vim.fn.cursor(2, 1)
  local first = vim.fn.search([[^---\n\n\zs]], "nW")
  vim.cmd("normal! Gzb")
  vim.fn.winrestview({ lnum = math.max(first, 1), topline = math.min(first, vim.fn.line("w0")) })
end

--- Reading one memory after another should not pile up windows.
local function spare_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    local buf = vim.api.nvim_win_get_buf(window)
    return M.id_of(buf) and not vim.bo[buf].modified
  end)
end

local function open_first(uri, id)
  local name = M.name_for(uri, id)
  local window = vim.fn.bufwinid(vim.fn.bufadd(name))
  if window ~= -1 then
    return vim.api.nvim_set_current_win(window)
  end
  window = spare_window()
  if window then
    vim.api.nvim_set_current_win(window)
    vim.cmd.edit({ args = { name }, magic = { file = false } })
  else
    vim.cmd.split({ args = { name }, magic = { file = false }, mods = { split = "belowright" } })
  end
  M.show_text()
end

--- Open these memories side by side, and end in the first.
function M.open(uri, first, ...)
  if not first then
    return
  end
  open_first(uri, first)
  local window = vim.api.nvim_get_current_win()
  for _, id in ipairs({ ... }) do
    local name = M.name_for(uri, id)
    if vim.fn.bufwinid(vim.fn.bufadd(name)) == -1 then
      vim.cmd.vsplit({ args = { name }, magic = { file = false }, mods = { split = "belowright" } })
      M.show_text()
    end
  end
  vim.api.nvim_set_current_win(window)
end

function M.read(buf)
  vim.b[buf].superclawd_uri = repositories[vim.api.nvim_buf_get_name(buf)] or server.here()
  local options = vim.bo[buf]
  options.buftype, options.bufhidden = "acwrite", "delete"
  -- Nothing of a memory is left on disk after it is forgotten, and its text sets no option.
  options.swapfile, options.undofile, options.modeline = false, false, false
  local levels = options.undolevels
  local page = server.ask_now("readPage", subject(buf))
  sittings[buf] = ("%d-%.0f"):format(vim.uv.os_getpid(), vim.uv.hrtime())
  options.undolevels = -1
  fill(buf, page)
  options.undolevels, options.filetype = levels, "markdown"
end

--- A move made a copy. What is typed next belongs there, and not in the memory that is shared.
local function switch_to_copy(buf, copy)
  local uri = subject(buf).uri
  fill(buf, server.ask_now("readPage", subject(buf)))
  vim.schedule(function()
    if vim.api.nvim_get_current_buf() == buf then
      M.open(uri, copy.id)
    end
  end)
end

local function save(buf, overwrite)
  local base = not overwrite and bases[buf] or server.ask_now("readPage", subject(buf)).text
  local params = vim.tbl_extend(
    "error",
    subject(buf),
    { text = content(buf), base = base, sitting = sittings[buf] }
  )
  local saved, outcome = pcall(server.ask_now, "writePage", params)
  if saved then
    local is_copy = outcome.notice and outcome.id ~= params.id
    local show = is_copy and switch_to_copy or fill
    show(buf, outcome)
    return outcome
  elseif outcome.kind == "Conflict" then
    task.fail(outcome.message .. ". :edit! loads that version, and :write! keeps yours.")
  elseif outcome.kind == "NotFound" then
    task.fail("this memory was forgotten, or is in another profile. Your text is still here.")
  else
    error(outcome, 0)
  end
end

function M.write(buf, overwrite)
  local outcome = save(buf, overwrite).outcome
  local step = outcome.buttons[1]
  task.notify(outcome.message .. (step and (" (:Superclawd %s)"):format(step.call.action) or ""))
end

local function buffers_of(ids)
  return vim.tbl_filter(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.list_contains(ids, M.id_of(buf))
  end, vim.tbl_keys(bases))
end

--- Save these memories' pages that have unsaved edits, and return whether any had.
function M.save_edits(ids)
  local was_edited = false
  for _, buf in ipairs(buffers_of(ids)) do
    was_edited = vim.bo[buf].modified and save(buf) ~= nil or was_edited
  end
  return was_edited
end

--- Close these memories' pages, and drop their unsaved edits. With `keeps_edits`, edited ones stay.
function M.close(ids, options)
  for _, buf in ipairs(buffers_of(ids)) do
    if not (options and options.keeps_edits and vim.bo[buf].modified) then
      vim.api.nvim_buf_delete(buf, { force = true })
    end
  end
end

local function is_untouched(buf)
  return vim.api.nvim_buf_is_loaded(buf) and not vim.bo[buf].modified
end

local function follow(buf)
  local base = bases[buf]
  local found, outcome = pcall(server.ask, "readPage", subject(buf))
  if not is_untouched(buf) or bases[buf] ~= base then
    return
  elseif found then
    fill(buf, outcome)
  elseif outcome.kind == "NotFound" then
    vim.api.nvim_buf_delete(buf, {})
  end
end

--- Bring the pages that have no unsaved edits up to date.
function M.refresh()
  for buf in pairs(bases) do
    if is_untouched(buf) then
      task.run_quietly(follow, buf)
    elseif not vim.api.nvim_buf_is_loaded(buf) then
      bases[buf], sittings[buf] = nil, nil
    end
  end
end

return M
