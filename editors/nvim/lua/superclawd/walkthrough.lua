-- What is known about a repository, with a card for each thing to decide.
local actions = require("superclawd.actions")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local NAME = "superclawd://learn"
local DETAIL = "SuperclawdDetail"
local SHOW_CODE = { key = "o", title = "Show the code" }
local INDENT = "  "
local ENDING = "Nothing is saved until you accept it, and what you skip is offered again. q closes."

local function first_place(card)
  return vim.iter(card.places):find(function(each)
    return each.place ~= nil
  end)
end

local function menu_of(card)
  local chunks = { { INDENT } }
  local others = { { key = "s", title = "Skip" }, first_place(card) and SHOW_CODE or nil }
  for _, choice in ipairs(vim.list_extend(vim.list_slice(card.choices), others)) do
    vim.list_extend(chunks, { { choice.key, "Special" }, { " " .. choice.title .. "   " } })
  end
  return chunks
end

local function add_card(add, card, position)
  add({ { position, "SuperclawdGroup" }, { "  " .. card.heading, DETAIL } }, card)
  add({ { INDENT .. card.title, card.done and DETAIL or "Title" } }, card)
  if card.done then
    return add({ { INDENT .. "✓ " .. card.done, "DiagnosticOk" } }, card)
  end
  for line in vim.gsplit(card.text, "\n", { trimempty = true }) do
    add({ { INDENT .. line } }, card)
  end
  for _, remark in ipairs(card.remarks) do
    add({ { INDENT .. remark, DETAIL } }, card)
  end
  for _, each in ipairs(card.places) do
    add({ { INDENT .. each.label, "SuperclawdGroup" } }, card, each.place and each)
  end
  add(menu_of(card), card)
end

local function draw(walk)
  local lines = {}
  walk.entries = {}
  local function add(chunks, card, target)
    table.insert(lines, chunks)
    walk.entries[#lines] = { card = card, target = target }
  end
  add({ { walk.title, "Title" } })
  for _, total in ipairs(walk.totals) do
    add({ { INDENT .. total } })
  end
  for index, card in ipairs(walk.cards) do
    add({})
    card.first = #lines + 1
    add_card(add, card, ("%d/%d"):format(index, #walk.cards))
    card.last = #lines
  end
  add({})
  for _, note in ipairs(vim.list_extend({ #walk.cards > 0 and ENDING or nil }, walk.notes)) do
    add({ { note, DETAIL } })
  end
  rows.draw(walk.buf, lines)
end

--- Put the cursor on the first undecided card below this line, with all of it in view.
local function advance(walk, line)
  local card = vim.iter(walk.cards):find(function(each)
    return each.first > line and not each.done
  end)
  for _, window in ipairs(vim.fn.win_findbuf(walk.buf)) do
    vim.api.nvim_win_call(window, function()
      vim.fn.cursor(card and card.last or #walk.entries, 1)
      vim.fn.winline() -- scrolls to the cursor
      vim.fn.cursor(card and card.first or #walk.entries, 1)
    end)
  end
end

local function decide(walk, card, key)
  local choice = vim.iter(card.choices):find(function(each)
    return each.key == key
  end)
  if not choice or card.done or card.is_waiting then
    return
  end
  card.is_waiting = true
  local finished, outcome = pcall(actions.converse, choice.call)
  card.is_waiting = false
  if not finished then
    error(outcome, 0)
  elseif outcome and vim.api.nvim_buf_is_valid(walk.buf) then
    card.done = outcome.message
    draw(walk)
    advance(walk, card.first)
  end
end

--- The place on the cursor's line, or else the card's first.
local function show_code(walk, entry)
  local target = entry.target or first_place(entry.card)
  if target and vim.api.nvim_win_is_valid(walk.origin) then
    vim.api.nvim_win_call(walk.origin, function()
      rows.jump(walk.uri, target)
    end)
  end
end

local function map_keys(walk)
  local function map(key, work)
    vim.keymap.set("n", key, function()
      local entry = walk.entries[vim.fn.line(".")]
      return entry.card and task.run(work, walk, entry)
    end, { buffer = walk.buf, nowait = true })
  end
  for _, card in ipairs(walk.cards) do
    for _, choice in ipairs(card.choices) do
      map(choice.key, function(_, entry)
        decide(walk, entry.card, choice.key)
      end)
    end
  end
  map("s", function(_, entry)
    advance(walk, entry.card.first)
  end)
  map("o", show_code)
  map("<CR>", show_code)
end

--- The buffer opens at once, so that it does not take the keys in the middle of later typing.
function M.open(uri)
  if vim.fn.bufexists(NAME) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufnr(NAME), {})
  end
  local origin = vim.fn.win_getid()
  local buf = rows.open_list(NAME, "superclawd-learn", uri)
  vim.wo[0][0].wrap, vim.wo[0][0].linebreak, vim.wo[0][0].breakindent = true, true, true
  rows.draw(buf, { { { "Reading the rules and the history…", DETAIL } } })
  local found, walk = pcall(server.ask, "walkthrough", { uri = uri })
  if vim.api.nvim_buf_is_valid(buf) and found then
    walk.buf, walk.uri, walk.origin = buf, uri, origin
    draw(walk)
    map_keys(walk)
    advance(walk, 0)
  elseif vim.api.nvim_buf_is_valid(buf) then
    vim.api.nvim_buf_delete(buf, {})
    error(walk, 0)
  end
end

return M
