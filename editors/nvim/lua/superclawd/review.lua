-- The review list, in a buffer of its own.
local actions = require("superclawd.actions")
local pages = require("superclawd.pages")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local PAGE_ROWS = 25
local PREVIEW_WIDTH, BORDER = 100, 2
local FOLDED = { topics = true, superseded = true }
local HELP = "Enter open · o code · K preview · c confirm · a actions · q close · g? all keys"
local ACTION_KEYS = {
  c = { "confirm" },
  L = { "lock", "unlock" },
  r = { "restore" },
  m = { "move" },
  x = { "retire" },
  D = { "forget" },
}

local list -- the open one: buf, uri, keys, limits (rows, by group), entries (by line), through,
-- and seen: the revision of each new memory that has been on the screen, by id

local function add(sheet, chunks, entry)
  table.insert(sheet.lines, chunks)
  sheet.entries[#sheet.lines] = entry
end

local function add_group(sheet, shown, group, indent, is_open_at_first)
  local limit = shown.limits[group.id] or (is_open_at_first and PAGE_ROWS or 0)
  local heading = ("%s%s %s"):format(indent, limit > 0 and "▾" or "▸", group.label)
  add(sheet, {
    { heading, "SuperclawdGroup" },
    { ("  %d"):format(group.count), "SuperclawdDetail" },
  }, { group = group, next_limit = limit > 0 and 0 or PAGE_ROWS })
  if limit == 0 then
    return
  end
  for _, inner in ipairs(group.groups) do
    add_group(sheet, shown, inner, indent .. "  ", group.id == "attention")
  end
  if #group.groups == 0 and shown.latest == sheet then -- else a later drawing has begun
    local page = server.ask("reviewGroup", { uri = shown.uri, group = group.id, limit = limit })
    for _, row in ipairs(page.rows) do
      add(sheet, rows.chunks(row, indent .. "  "), { group = group, row = row })
      for _, guard in ipairs(row.guards) do
        local entry = { group = group, guard = guard, memory_id = row.id }
        add(sheet, rows.guard_chunks(guard, indent .. "    "), entry)
      end
    end
    if page.more > 0 then
      local more = { ("%s  … %d more"):format(indent, page.more), "SuperclawdDetail" }
      add(sheet, { more }, { group = group, next_limit = limit * 4 })
    end
  end
end

local function name_of(entry)
  local subject = entry and (entry.row or entry.guard)
  return subject and entry.group.id .. " " .. subject.id
end

local function note_seen(shown)
  for _, window in ipairs(vim.fn.win_findbuf(shown.buf)) do
    for line = vim.fn.line("w0", window), vim.fn.line("w$", window) do
      local entry = shown.entries[line]
      if entry and entry.row and entry.group.id == "new" then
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
    add_group(sheet, shown, group, "", not FOLDED[group.id])
  end
  if #review.groups == 0 and review.enabled then
    add(sheet, { { "Nothing yet. Select some code and run :Superclawd remember" } })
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

--- Above the list where there is room, as a float is otherwise kept within the list's window.
local function float(lines, syntax)
  local room = vim.fn.win_screenpos(0)[1] - 1 - BORDER
  local look = { border = "rounded", max_width = PREVIEW_WIDTH, focus_id = "superclawd" .. syntax }
  local _, window = vim.lsp.util.open_floating_preview(lines, syntax, look)
  vim.wo[window].linebreak = true
  if room >= vim.api.nvim_win_get_height(window) then
    local height = math.min(room, vim.api.nvim_win_text_height(window, {}).all)
    local place = { relative = "editor", anchor = "NW", row = room - height, col = 0 }
    vim.api.nvim_win_set_config(window, vim.tbl_extend("error", place, { height = height }))
  end
end

--- `needs` is what the line must have: a "group", a "row", or a "subject": a row or a guard.
local function map(key, description, needs, work)
  table.insert(list.keys, ("%-5s %s"):format(key, description))
  vim.keymap.set("n", key, function()
    local entry = list.entries[vim.fn.line(".")] or {}
    if not needs or entry[needs] or needs == "subject" and name_of(entry) then
      task.run(work, list, entry)
    end
  end, { buffer = list.buf, nowait = true, desc = description })
end

local function map_keys()
  list.keys = {}
  map("<CR>", "Open the memory, or fold the group", "group", function(shown, entry)
    if entry.row or entry.guard then
      return pages.open(shown.uri, entry.memory_id or entry.row.id)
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
  map("K", "Preview; again to scroll it", "subject", function(_, entry)
    float(vim.split((entry.row or entry.guard).preview, "\n"), "markdown")
  end)
  map("a", "Choose an action", "subject", function(shown, entry)
    if entry.guard then
      return actions.choose_for_guard(shown.uri, entry.guard)
    end
    actions.choose(shown.uri, entry.row)
  end)
  map("s", "Mark all that is new as seen", nil, function(shown)
    mark_seen({ uri = shown.uri, through = shown.through })
    redraw(shown)
  end)
  map("Q", "Send the group to the quickfix list", "group", function(shown, entry)
    local params = { uri = shown.uri, group = entry.group.id, limit = entry.group.count }
    rows.to_quickfix(shown.uri, server.ask("reviewGroup", params).rows, entry.group.label)
  end)
  map("A", "Approve all that wait, for sharing", "group", function(shown, entry)
    if entry.group.id ~= "waiting" then
      task.fail("go to the group Waiting for approval first")
    end
    local params = { uri = shown.uri, group = "waiting", limit = entry.group.count }
    local revisions = vim.empty_dict()
    for _, row in ipairs(server.ask("reviewGroup", params).rows) do
      revisions[row.id] = row.revision
    end
    local ids = vim.tbl_keys(revisions)
    if task.select({ "Share", "Cancel" }, ("Share all %d?"):format(#ids)) == "Share" then
      server.ask("approve", { uri = shown.uri, ids = ids, revisions = revisions })
      task.notify(("approved %d"):format(#ids))
    end
  end)
  for key, names in vim.spairs(ACTION_KEYS) do
    map(key, actions.by_name[names[1]].label, "row", function(shown, entry)
      local name = vim.iter(names):find(function(each)
        return actions.applies(each, entry.row)
      end)
      actions.run(
        name or task.fail(names[1] .. " does not apply to this memory; press a for what does"),
        shown.uri,
        entry.row
      )
    end)
  end
  map("g?", "Show these keys", nil, function(shown)
    float(shown.keys, "")
  end)
end

local function create(uri)
  local shown = { uri = uri, origin = vim.fn.win_getid(), entries = {}, through = 0, seen = {} }
  local buf = rows.open_list("superclawd://review", "superclawd-review", uri)
  shown.buf, list = buf, shown
  map_keys()
  local watcher = vim.api.nvim_create_autocmd("WinScrolled", {
    callback = function()
      note_seen(shown)
    end,
  })
  local function leave()
    list = nil
    vim.api.nvim_del_autocmd(watcher)
    if next(shown.seen) and server.client() then
      task.run_quietly(mark_seen, { uri = uri, shown = shown.seen })
    end
  end
  vim.api.nvim_create_autocmd("BufUnload", { buffer = buf, once = true, callback = leave })
end

--- With `only`, a list of group ids, the other groups start folded.
function M.open(only)
  local review = server.ask("review")
  if list then
    vim.api.nvim_buf_delete(list.buf, {})
  end
  create(review.uri)
  rows.draw(list.buf, { { { "Loading…", "SuperclawdDetail" } } })
  list.limits = {}
  if only then
    setmetatable(list.limits, {
      __index = function(_, id)
        return vim.list_contains(only, id) and PAGE_ROWS or 0
      end,
    })
  end
  redraw(list, review)
end

function M.refresh()
  if list then
    task.run_quietly(redraw, list)
  end
end

return M
