-- Showing the server's rows, and going where they point.
local pages = require("superclawd.pages")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local WINDOW_OPTIONS = {
  colorcolumn = "",
  cursorline = true,
  list = true,
  listchars = "extends:…,tab:  ", -- marks a row that goes on beyond the window
  number = false,
  relativenumber = false,
  signcolumn = "no",
  spell = false,
  wrap = false,
}
local MARKS = {
  memory = { "◆", "SuperclawdMemory" },
  locked = { "◆", "SuperclawdMemory" },
  stale = { "⚠", "SuperclawdStale" },
  retired = { "◇", "SuperclawdDetail" },
  guard = { "└", "SuperclawdDetail" },
  pending = { "?", "SuperclawdStale" },
}

--- A line as a list of { text, highlight }.
function M.chunks(row, indent)
  local symbol, highlight = unpack(MARKS[row.mark] or MARKS.memory)
  return {
    { indent .. symbol .. " ", highlight },
    { row.title },
    { "  " .. row.detail, "SuperclawdDetail" },
  }
end

local function text_of(chunks)
  return table.concat(vim.tbl_map(function(chunk)
    return chunk[1]
  end, chunks))
end

function M.label(row)
  return text_of(M.chunks(row, ""))
end

local namespace = vim.api.nvim_create_namespace("superclawd.rows")

--- Open an empty list below, which q closes, and return its buffer.
function M.open_list(name, filetype, uri)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, name)
  vim.api.nvim_open_win(buf, true, { split = "below", win = -1 })
  vim.b[buf].superclawd_uri = uri
  vim.bo[buf].bufhidden, vim.bo[buf].filetype = "wipe", filetype
  for option, value in pairs(WINDOW_OPTIONS) do
    vim.wo[0][0][option] = value -- for this buffer alone, as a file may be opened in its window
  end
  vim.keymap.set("n", "q", "<Cmd>bwipeout<CR>", { buffer = buf, nowait = true })
  return buf
end

--- Lines above the first difference are kept, as rewriting the cursor's line closes its preview.
function M.draw(buf, lines)
  local old, new = vim.api.nvim_buf_get_lines(buf, 0, -1, false), vim.tbl_map(text_of, lines)
  local kept = 0
  while kept < #new and new[kept + 1] == old[kept + 1] do
    kept = kept + 1
  end
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, kept, -1, false, vim.list_slice(new, kept + 1))
  vim.bo[buf].modifiable = false
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for number, chunks in ipairs(lines) do
    local column = 0
    for _, chunk in ipairs(chunks) do
      local extent = { end_col = column + #chunk[1], hl_group = chunk[2] }
      vim.api.nvim_buf_set_extmark(buf, namespace, number - 1, column, extent)
      column = extent.end_col
    end
  end
end

function M.choose(rows, prompt)
  if #rows > 1 then
    return task.select(rows, prompt, M.label)
  end
  return rows[1]
end

function M.open_one_of(uri, ids)
  local row = M.choose(server.ask("rows", { uri = uri, ids = ids }).rows, "Open a memory")
  if row then
    pages.open(uri, row.id)
  end
end

--- To its code, or to the memory itself when it has none.
function M.jump(uri, row)
  if not row.place then
    return pages.open(uri, row.id)
  end
  local buf = vim.fn.bufadd(vim.fn.fnamemodify(vim.uri_to_fname(row.place.uri), ":."))
  vim.cmd("normal! m'")
  vim.bo[buf].buflisted = true
  vim.api.nvim_set_current_buf(buf)
  vim.fn.cursor(row.place.line + 1, 1)
  vim.cmd("normal! ^zvzz")
end

function M.to_quickfix(uri, rows, title)
  local items = vim.tbl_map(function(row)
    return {
      filename = row.place and vim.uri_to_fname(row.place.uri) or pages.name_for(uri, row.id),
      module = not row.place and row.id or nil,
      lnum = row.place and row.place.line + 1 or 1,
      text = row.title,
      type = row.mark == "stale" and "W" or nil,
    }
  end, rows)
  if #items == 0 then
    return task.notify("no memories to list")
  end
  vim.fn.setqflist({}, " ", { title = title, items = items })
  vim.cmd("botright copen")
end

return M
