-- Recall: a picker that searches as one types, or `vim.ui.select` for a finished question.
local pages = require("superclawd.pages")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local TYPING_PAUSE_MS = 60
local MAX_WIDTH, MAX_LIST_HEIGHT, MAX_PREVIEW_HEIGHT = 100, 10, 12
local BORDER = 2
local CHOICES = 10 -- in Neovim's own list, more would push the best off the screen

local function go(uri, row, how)
  how(uri, row)
  server.ask("getMemories", { uri = uri, ids = { row.id } }) -- choosing one counts as use
end

local function edit(uri, row)
  pages.open(uri, row.id)
end

local function open_panes()
  local width = math.max(1, math.min(MAX_WIDTH, vim.o.columns - 2 * BORDER))
  local room = math.max(1, math.floor((vim.o.lines - 3 * BORDER - 4) / 2))
  local heights = { 1, math.min(MAX_LIST_HEIGHT, room), math.min(MAX_PREVIEW_HEIGHT, room) }
  local top = math.max(0, math.floor((vim.o.lines - heights[2] - heights[3] - 3 * BORDER) / 3))
  local extras = {
    { title = " Recall " },
    {},
    {
      footer = " Enter: go to the code · Ctrl-O: open · Ctrl-Q: quickfix ",
      footer_pos = "right",
    },
  }
  local panes = {}
  for index, height in ipairs(heights) do
    local buf = vim.api.nvim_create_buf(false, true)
    vim.bo[buf].bufhidden = "wipe"
    local layout = vim.tbl_extend("error", extras[index], {
      relative = "editor",
      style = "minimal",
      border = "rounded",
      row = top,
      col = math.floor((vim.o.columns - width - BORDER) / 2),
      width = width,
      height = height,
      focusable = index == 1,
    })
    panes[index] = { buf = buf, win = vim.api.nvim_open_win(buf, false, layout) }
    top = top + height + BORDER
  end
  local prompt, list, preview = unpack(panes)
  vim.b[prompt.buf].completion = false -- completion plugins read this
  vim.bo[prompt.buf].filetype = "superclawd-recall"
  vim.wo[list.win].wrap = false
  vim.wo[preview.win].wrap, vim.wo[preview.win].linebreak = true, true
  vim.wo[preview.win].conceallevel = 2
  vim.treesitter.start(preview.buf, "markdown")
  vim.api.nvim_set_current_win(prompt.win)
  return prompt, list, preview
end

function M.live()
  local uri, origin = server.here(), vim.api.nvim_get_current_win()
  local first = server.ask("search", { uri = uri })
  local found, note = first.rows, first.note
  local prompt, list, preview = open_panes()
  local selected, answered, closed = 1, "", false

  local function query()
    return table.concat(vim.api.nvim_buf_get_lines(prompt.buf, 0, -1, false), " ")
  end

  local function highlight(index)
    selected = (index - 1) % math.max(1, #found) + 1
    vim.api.nvim_win_set_cursor(list.win, { selected, 0 })
    local text = found[selected] and found[selected].preview or ""
    vim.api.nvim_buf_set_lines(preview.buf, 0, -1, false, vim.split(text, "\n"))
  end

  local function show()
    local lines = vim.tbl_map(function(row)
      return rows.chunks(row, " ")
    end, found)
    vim.wo[list.win].cursorline = #lines > 0
    table.insert(lines, note and { { " " .. note, "SuperclawdDetail" } })
    rows.draw(list.buf, lines)
    highlight(1)
  end

  local function search()
    local asked = not closed and query()
    if asked and asked ~= answered then
      local results = server.ask("search", { uri = uri, query = asked })
      if not closed and asked == query() and asked ~= answered then
        found, note, answered = results.rows, results.note, asked
        show()
      end
    end
  end

  local function close()
    if not closed then
      closed = true
      vim.cmd.stopinsert()
      for _, pane in ipairs({ prompt, list, preview }) do
        pcall(vim.api.nvim_win_close, pane.win, true)
      end
    end
  end

  local function map(keys, work)
    for _, key in ipairs(keys) do
      vim.keymap.set({ "i", "n" }, key, function()
        task.run(work)
      end, { buffer = prompt.buf, nowait = true })
    end
  end

  local function finish(work)
    return function()
      search() -- a quick Enter must not pick from the answer to an earlier question
      if not closed and found[selected] then
        close()
        task.await(vim.schedule) -- leaving Insert mode moves the cursor, so let that pass
        vim.api.nvim_set_current_win(origin)
        work(found[selected])
      end
    end
  end

  map(
    { "<CR>" },
    finish(function(row)
      go(uri, row, rows.jump)
    end)
  )
  map(
    { "<C-o>" },
    finish(function(row)
      go(uri, row, edit)
    end)
  )
  map(
    { "<C-q>" },
    finish(function()
      rows.to_quickfix(uri, found, "Recall: " .. answered)
    end)
  )
  map({ "<Down>", "<C-n>", "<Tab>" }, function()
    highlight(selected + 1)
  end)
  map({ "<Up>", "<C-p>", "<S-Tab>" }, function()
    highlight(selected - 1)
  end)
  map({ "<Esc>", "<C-c>" }, close)
  vim.api.nvim_create_autocmd(
    "WinLeave",
    { buffer = prompt.buf, callback = vim.schedule_wrap(close) }
  )
  vim.api.nvim_buf_attach(prompt.buf, false, {
    on_lines = task.debounced(TYPING_PAUSE_MS, function()
      task.run(search)
    end),
  })
  show()
  vim.cmd.startinsert()
end

function M.select(query)
  local uri = server.here()
  local found = server.ask("search", { uri = uri, query = query, limit = CHOICES })
  if #found.rows == 0 then
    return task.notify(found.note)
  end
  local row = task.select(found.rows, found.note or "Recall: " .. query, rows.label)
  if row then
    go(uri, row, rows.jump)
  end
end

return M
