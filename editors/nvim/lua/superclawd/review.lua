-- The review list, in a buffer of its own.
local actions = require("superclawd.actions")
local comparison = require("superclawd.comparison")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local PAGE_ROWS = 25
local PREVIEW_WIDTH, BORDER = 100, 2
local HELP = "Enter open · K preview · y approve · d decline · c confirm · a more · g? keys"

local list -- the open one: buf, uri, keys, limits (rows, by group), entries (by line), through,
-- and seen: the revision of each new memory that has been on the screen, by id

local function add(sheet, chunks, entry)
  table.insert(sheet.lines, chunks)
  sheet.entries[#sheet.lines] = entry
end

local function add_row(sheet, group, row, indent)
  add(sheet, rows.chunks(row, indent), { group = group, row = row })
  for _, child in ipairs(row.children) do
    add_row(sheet, group, child, indent .. "  ")
  end
end

local function add_group(sheet, shown, group, indent)
  local limit = shown.limits[group.id] or (group.is_folded and 0 or PAGE_ROWS)
  local heading = ("%s%s %s"):format(indent, limit > 0 and "▾" or "▸", group.label)
  add(sheet, {
    { heading, "SuperclawdGroup" },
    { ("  %d"):format(group.count), "SuperclawdDetail" },
    group.action and { "  A: " .. group.action.title, "SuperclawdDetail" },
  }, { group = group, next_limit = limit > 0 and 0 or PAGE_ROWS })
  if limit == 0 then
    return
  end
  for _, inner in ipairs(group.groups) do
    add_group(sheet, shown, inner, indent .. "  ")
  end
  if #group.groups == 0 and shown.latest == sheet then -- else a later drawing has begun
    local page = server.ask("reviewGroup", { uri = shown.uri, group = group.id, limit = limit })
    for _, row in ipairs(page.rows) do
      add_row(sheet, group, row, indent .. "  ")
    end
    if page.more > 0 then
      local more = { ("%s  … %d more"):format(indent, page.more), "SuperclawdDetail" }
      add(sheet, { more }, { group = group, next_limit = limit * 4 })
    end
  end
end

local function name_of(entry)
  return entry and entry.row and entry.group.id .. " " .. entry.row.id
end

local function note_seen(shown)
  for _, window in ipairs(vim.fn.win_findbuf(shown.buf)) do
    for line = vim.fn.line("w0", window), vim.fn.line("w$", window) do
      local entry = shown.entries[line]
      if entry and entry.row and entry.group.tracks_seen then
        shown.seen[entry.row.id] = entry.row.revision
      end
    end
  end
end

--- Rows come and go above the cursor, and the next key must not act on another memory.
local function draw(shown, sheet)
  local window = vim.fn.bufwinid(shown.buf)
  local under_cursor = window ~= -1 and name_of(shown.entries[vim.fn.line(".", window)])
  shown.entries = sheet.entries
  rows.draw(shown.buf, sheet.lines)
  for line, entry in pairs(under_cursor and sheet.entries or {}) do
    if name_of(entry) == under_cursor then
      vim.api.nvim_win_set_cursor(window, { line, vim.api.nvim_win_get_cursor(window)[2] })
    end
  end
  note_seen(shown)
end

--- `review` is the server's outline, if it was just asked for.
local function redraw(shown, review)
  local sheet = { lines = {}, entries = {} }
  shown.latest = sheet
  review = review or server.ask("review", { uri = shown.uri })
  local profile = { "  profile " .. review.profile, "SuperclawdDetail" }
  add(sheet, { { "Memories of " .. review.repository, "Title" }, profile })
  add(sheet, { { HELP, "SuperclawdDetail" } })
  for highlight, notes in
    vim.spairs({ SuperclawdDetail = review.notes, SuperclawdStale = review.problems })
  do
    for _, note in ipairs(notes) do
      add(sheet, { { note:gsub("\n", " "), highlight } })
    end
  end
  add(sheet, {})
  for _, group in ipairs(review.groups) do
    add_group(sheet, shown, group, "")
  end
  if #review.groups == 0 and review.enabled then
    add(sheet, { { "Nothing yet. Select some code and run :Superclawd remember" } })
    add(sheet, { { "To read rule files such as AGENTS.md, run :Superclawd import" } })
    add(sheet, { { "To find lessons in the history, run :Superclawd learn" } })
  end
  if list == shown and shown.latest == sheet then
    shown.through = review.through
    draw(shown, sheet)
  end
end

local function mark_seen(params)
  server.ask("markSeen", params)
  require("superclawd.status").refresh()
end

--- Above the list if it fits there, or if it would be cut off within the list's window.
local function float(lines, syntax)
  local room = vim.fn.win_screenpos(0)[1] - 1 - BORDER
  local look = { border = "rounded", max_width = PREVIEW_WIDTH, focus_id = "superclawd" .. syntax }
  local _, window = vim.lsp.util.open_floating_preview(lines, syntax, look)
  vim.wo[window].linebreak = true
  local needed = vim.api.nvim_win_text_height(window, {}).all
  if needed <= room or needed > vim.api.nvim_win_get_height(window) then
    local height = math.min(needed, vim.o.lines - vim.o.cmdheight - BORDER)
    local place = { relative = "editor", anchor = "NW", row = math.max(0, room - height), col = 0 }
    vim.api.nvim_win_set_config(window, vim.tbl_extend("error", place, { height = height }))
  end
end

local function preview(row)
  float(vim.split(row.preview, "\n"), "markdown")
end

--- `needs` is what the line must have: a "group" or a "row".
local function map(key, description, needs, work)
  table.insert(list.keys, ("%-5s %s"):format(key, description))
  vim.keymap.set("n", key, function()
    local entry = list.entries[vim.fn.line(".")] or {}
    if not needs or entry[needs] then
      task.run(work, list, entry)
    end
  end, { buffer = list.buf, nowait = true, desc = description })
end

--- The row, unless these actions apply only to rows under it, such as a memory's new guards.
local function rows_for(row, names)
  local function takes(each)
    return vim.iter(each.actions):any(function(name)
      return vim.list_contains(names, name)
    end)
  end
  local children = takes(row) and {} or vim.tbl_filter(takes, row.children)
  return #children > 0 and children or { row }
end

--- Map a key that acts on the cursor's row, or on those selected. With "a" the server asks how.
local function map_action(key, description, names)
  table.insert(list.keys, ("%-5s %s"):format(key, description))
  vim.keymap.set({ "n", "x" }, key, function()
    local chosen, one, other = {}, vim.fn.line("v"), vim.fn.line(".")
    for line = math.min(one, other), math.max(one, other) do
      table.insert(chosen, (list.entries[line] or {}).row)
    end
    if vim.fn.mode() ~= "n" then
      vim.cmd("normal! \27")
    elseif chosen[1] then
      chosen = rows_for(chosen[1], names)
    end
    if #chosen > 0 then
      task.run(actions.run_on, chosen, { uri = list.uri, key = key ~= "a" and key or nil })
    end
  end, { buffer = list.buf, nowait = true, desc = description })
end

local function map_keys(row_actions)
  list.keys = {}
  map("<CR>", "Open the memory, or fold the group", "group", function(shown, entry)
    if entry.row and #entry.row.pages == 0 then
      return preview(entry.row)
    elseif entry.row then
      return comparison.open(shown.uri, entry.row)
    end
    shown.limits[entry.group.id] = entry.next_limit
    redraw(shown)
  end)
  map("o", "Go to the code", "row", function(shown, entry)
    if vim.api.nvim_win_is_valid(shown.origin) and shown.origin ~= vim.fn.win_getid() then
      vim.api.nvim_set_current_win(shown.origin)
    else
      vim.cmd("aboveleft split")
    end
    rows.jump(shown.uri, entry.row)
  end)
  map("K", "Preview; again to scroll it", "row", function(_, entry)
    preview(entry.row)
  end)
  map_action("a", "Choose an action", {})
  map("s", "Mark all that is new as seen", nil, function(shown)
    mark_seen({ uri = shown.uri, through = shown.through })
    redraw(shown)
  end)
  map("Q", "Send the group to the quickfix list", "group", function(shown, entry)
    local params = { uri = shown.uri, group = entry.group.id, limit = entry.group.count }
    rows.to_quickfix(shown.uri, server.ask("reviewGroup", params).rows, entry.group.label)
  end)
  map("A", "Do what the group's heading offers", "group", function(shown, entry)
    local action = entry.group.action or task.fail("this group offers nothing for all its rows")
    actions.run({ uri = shown.uri, action = action.name, group = entry.group.id })
  end)
  map("u", "Undo the last action", nil, actions.undo)
  local by_key = vim.defaulttable()
  for _, action in ipairs(row_actions) do
    if action.key then
      table.insert(by_key[action.key].titles, action.title)
      table.insert(by_key[action.key].names, action.name)
    end
  end
  for key, each in vim.spairs(by_key) do
    map_action(key, table.concat(each.titles, " / "), each.names)
  end
  map("g?", "Show these keys", nil, function(shown)
    float(shown.keys, "")
  end)
end

local function create(uri)
  local shown = { uri = uri, origin = vim.fn.win_getid(), entries = {}, through = 0, seen = {} }
  local buf = rows.open_list("superclawd://review", "superclawd-review", uri)
  shown.buf, list = buf, shown
  local watcher = vim.api.nvim_create_autocmd("WinScrolled", {
    callback = function()
      note_seen(shown)
    end,
  })
  local function leave()
    list = nil
    vim.api.nvim_del_autocmd(watcher)
    if next(shown.seen) and server.client() then
      task.run_quietly(mark_seen, { uri = shown.uri, shown = shown.seen })
    end
  end
  vim.api.nvim_create_autocmd("BufUnload", { buffer = buf, once = true, callback = leave })
  return shown
end

local function load(shown)
  map_keys(server.ask_now("actions"))
  local review = server.ask("review", { uri = shown.uri })
  if list == shown then
    shown.uri, vim.b[shown.buf].superclawd_uri = review.uri, review.uri
    redraw(shown, review)
  end
end

--- With `only`, a list of group ids, the other groups start folded.
--- The buffer opens at once, so that the keys meant for it do not edit the user's file.
function M.open(only)
  local uri = server.here()
  if list then
    vim.api.nvim_buf_delete(list.buf, {})
  end
  local shown = create(uri)
  shown.limits = {}
  if only then
    setmetatable(shown.limits, {
      __index = function(_, id)
        return vim.list_contains(only, id) and PAGE_ROWS or 0
      end,
    })
  end
  rows.draw(shown.buf, { { { "Loading…", "SuperclawdDetail" } } })
  vim.cmd.redraw()
  local loaded, problem = pcall(load, shown)
  if not loaded and list == shown then
    vim.api.nvim_buf_delete(shown.buf, {})
    error(problem, 0)
  end
end

function M.refresh()
  if list then
    task.run_quietly(redraw, list)
  end
end

return M
