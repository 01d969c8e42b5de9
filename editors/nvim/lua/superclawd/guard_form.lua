-- "Guard against this": a draft in a buffer of its own, to adjust before it is saved.
local rows = require("superclawd.rows")
local selection = require("superclawd.selection")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local NAME = "superclawd://guard"
local HELP = "Enter saves, changes a field or shows a match · q drops the draft"
local MOST_LINES = 20
local FIRST_ENTRY = 4

local function ask_for_lesson()
  local text = task.input("Why is it a mistake, and what is right? ")
  return text and vim.trim(text) ~= "" and { text = text } or nil
end

local function ask_for_memory(uri)
  local query = task.input("Find the memory (empty for the newest): ")
  if query then
    local found = server.ask("search", { uri = uri, query = query }).rows
    local row = #found > 0 and task.select(found, "Guard which memory?", rows.label)
    return row and { id = row.id } or #found == 0 and task.fail("no memory was found") or nil
  end
end

local function ask_for_value(field)
  if #field.choices == 0 then
    return task.input(field.prompt .. ": ", field.value)
  end
  local choice = task.select(field.choices, field.prompt, function(each)
    return ("%s: %s"):format(each.value, each.detail)
  end)
  return choice and choice.value
end

local function draw(draft)
  local form, lines = draft.form, {}
  draft.entries = {}
  local function add(chunks, entry)
    table.insert(lines, chunks)
    draft.entries[#lines] = entry
  end
  add({ { "Guard against this", "Title" }, { "  " .. HELP, "SuperclawdDetail" } })
  add({ { form.verdict:gsub("\n", " "), form.is_sound and "Normal" or "SuperclawdStale" } })
  add({})
  local save = form.is_sound and "SuperclawdGroup" or "SuperclawdDetail"
  add({ { "▸ Save with a new lesson", save } }, { ask_for_owner = ask_for_lesson })
  add({ { "▸ Save on an existing memory", save } }, { ask_for_owner = ask_for_memory })
  add({})
  for _, field in ipairs(form.fields) do
    local label = { ("  %-12s"):format(field.label), "SuperclawdDetail" }
    add({ label, { field.value } }, { field = field })
  end
  add({})
  for _, match in ipairs(form.matches) do
    add({ { "  " .. match.label, "SuperclawdGroup" }, { "  " .. match.text } }, { match = match })
  end
  rows.draw(draft.buf, lines)
  return #lines
end

local function choose(draft, entry)
  local uri, guard = draft.uri, draft.form.guard
  if entry.field then
    local value = ask_for_value(entry.field)
    if value then
      local change = { uri = uri, guard = guard, field = entry.field.name, value = value }
      draft.form = server.ask("draftGuard", change)
      return vim.api.nvim_buf_is_valid(draft.buf) and draw(draft)
    end
  elseif entry.match then
    if vim.api.nvim_win_is_valid(draft.origin) then
      vim.api.nvim_win_call(draft.origin, function()
        rows.jump(uri, entry.match)
      end)
    end
  elseif not draft.form.is_sound then
    task.fail(draft.form.verdict)
  else
    local owner = entry.ask_for_owner(uri)
    if owner then
      local params = vim.tbl_extend("error", owner, { uri = uri, guard = guard })
      local saved = server.ask("saveGuard", params)
      if vim.api.nvim_buf_is_valid(draft.buf) then
        vim.api.nvim_buf_delete(draft.buf, {})
      end
      task.notify(saved.message)
    end
  end
end

--- `target` has the request's `uri` and `range`.
function M.open(target)
  local form = server.ask("draftGuard", target)
  if vim.fn.bufexists(NAME) == 1 then
    vim.api.nvim_buf_delete(vim.fn.bufnr(NAME), {})
  end
  local draft = { uri = target.uri, form = form, origin = vim.fn.win_getid() }
  draft.buf = rows.open_list(NAME, "superclawd-guard", target.uri)
  vim.wo[0][0].wrap, vim.wo[0][0].linebreak = true, true -- for the advice on a bad pattern
  vim.api.nvim_win_set_height(0, math.min(draw(draft) + 1, MOST_LINES))
  vim.fn.cursor(FIRST_ENTRY, 1)
  vim.keymap.set("n", "<CR>", function()
    local entry = draft.entries[vim.fn.line(".")]
    return entry and task.run(choose, draft, entry)
  end, { buffer = draft.buf, nowait = true })
end

--- For the command's lines, or just the characters if they were selected so.
function M.open_for(call)
  local target = selection.lines(call.line1, call.line2)
  local is_visual = call.line1 == vim.fn.line("'<") and call.line2 == vim.fn.line("'>")
  if call.range == 2 and is_visual and vim.fn.visualmode() == "v" then
    target.range = vim.lsp.util.make_given_range_params(nil, nil, 0, "utf-16").range
  end
  M.open(target)
end

return M
