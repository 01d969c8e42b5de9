-- The :Superclawd command.
local actions = require("superclawd.actions")
local guard_form = require("superclawd.guard_form")
local marks = require("superclawd.marks")
local pages = require("superclawd.pages")
local recall = require("superclawd.recall")
local remember = require("superclawd.remember")
local review = require("superclawd.review")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local status = require("superclawd.status")
local task = require("superclawd.task")

local M = {}

local STALE_ROWS = 1000

--- The open memory, or else those on the cursor's line, or else those in the file.
--- For the latter two it also returns that place, as the `anchors` of a request.
local function ids_at_hand()
  if pages.id_of(0) then
    return { pages.id_of(0) }
  end
  local ids, in_file = marks.ids(), marks.ids(true)
  if #in_file == 0 then
    task.fail("there is no memory here")
  end
  if #ids == 0 then
    return in_file, { vim.empty_dict() }
  end
  return ids, { { start_line = vim.fn.line(".") } }
end

local function stale()
  return server.ask("reviewGroup", { group = "stale", limit = STALE_ROWS })
end

local function switch_profile(name)
  local uri, new = server.here(), "New profile…"
  if name == "" then
    local known = server.ask("switchProfile", { uri = uri })
    name =
      task.select(vim.list_extend(known.profiles, { new }), "Profile (now " .. known.profile .. ")")
    name = name == new and task.input("Name: ") or name
  end
  if name and name ~= new then
    task.notify("profile " .. server.ask("switchProfile", { uri = uri, name = name }).profile)
  end
end

local function configure(words)
  local key, value = words:match("^(%S+)%s*(.*)$")
  if key then
    local setting = server.ask("config", { key = key, value = value ~= "" and value or nil })
    return task.notify(("%s = %s"):format(setting.key, setting.value))
  end
  local lines = { "settings" }
  for name, current in vim.spairs(server.ask("config").settings) do
    table.insert(lines, ("  %s = %s"):format(name, current))
  end
  task.notify(table.concat(lines, "\n"))
end

local function build_graph(_, call)
  local graph = server.ask("buildGraph", { clustering = true, force = call.bang })
  review.refresh()
  task.notify(("graph built: %d entities, %d topics"):format(graph.nodes, #graph.clusters))
end

local function sync()
  local synced = server.ask("sync")
  if #synced.errors > 0 then
    task.fail(table.concat(synced.errors, "\n"))
  end
  task.notify(("sent %d, received %d"):format(synced.sent, synced.received))
end

--- Lost ones before changed ones, and of each, those of this file first.
local function likeliest_first(found)
  local ranks = {}
  for index, row in ipairs(found) do
    local is_here = row.place and vim.uri_to_fname(row.place.uri) == vim.api.nvim_buf_get_name(0)
    local class = (actions.applies("detach", row) and 0 or 2) + (is_here and 0 or 1)
    ranks[row] = class * #found + index
  end
  table.sort(found, function(one, other)
    return ranks[one] < ranks[other]
  end)
  return found
end

local function attach(id, call)
  local target = remember.selection(call.line1, call.line2)
  local found = id ~= "" and server.ask("rows", { ids = { id } }).rows
    or likeliest_first(stale().rows)
  if #found == 0 then
    task.fail("no memory is stale")
  end
  local row = id ~= "" and found[1] or task.select(found, "Attach which memory here?", rows.label)
  if not row then
    return
  end
  target.id = row.id
  if #row.stale > 1 then
    local replaced = task.select(row.stale, "In place of which code?", function(each)
      return each.label
    end)
    if not replaced then
      return
    end
    target.anchors = { replaced.anchor }
  elseif id == "" then
    target.anchors = { row.stale[1].anchor }
  end
  server.ask("attach", target)
  task.notify("attached: " .. row.title)
end

local subcommands = {
  recall = function(query)
    if query == "" then
      recall.live()
    else
      recall.select(query)
    end
  end,
  remember = function(text, call)
    if call.range > 0 then
      remember.save(remember.selection(call.line1, call.line2), text)
    else
      remember.note(text)
    end
  end,
  ["remember-file"] = remember.file,
  undo = remember.undo,
  attach = attach,
  guard = function(_, call)
    guard_form.open_for(call)
  end,
  import = function()
    task.notify(server.ask("import").summary)
  end,
  open = function(id)
    local ids = id ~= "" and { id } or marks.ids_of_lenses()
    rows.open_one_of(server.here(), #ids > 0 and ids or ids_at_hand())
  end,
  review = function()
    review.open()
  end,
  decay = function()
    review.open({ "attention", "expiring", "retired" })
  end,
  quickfix = function(query)
    local uri = server.here()
    local found = query ~= "" and server.ask("search", { query = query }) or stale()
    rows.to_quickfix(uri, found.rows, query ~= "" and "Recall: " .. query or "Stale memories")
  end,
  ["build-graph"] = build_graph,
  sync = sync,
  profile = switch_profile,
  config = configure,
  status = function()
    task.notify(status.describe())
  end,
  restart = server.restart,
}

for name, action in pairs(actions.by_name) do
  subcommands[name] = function(id)
    local uri = server.here()
    local ids, anchors = { id }, nil
    if id == "" then
      ids, anchors = ids_at_hand()
    end
    local found = server.ask("rows", { ids = ids }).rows
    found = vim.tbl_filter(function(row)
      return actions.applies(name, row)
    end, found)
    if #found == 0 then
      task.fail(name .. " does not apply to any memory here")
    end
    local row = rows.choose(found, action.label)
    if row then
      actions.run(name, uri, row, anchors)
    end
  end
end

local argument_choices = {
  profile = function()
    return server.ask_now("switchProfile").profiles
  end,
  config = function()
    return vim.tbl_keys(server.ask_now("config").settings)
  end,
}

local function complete(lead, line, column)
  local words = vim.split(line:sub(1, column):match("Sup%a*!?%s+(.*)") or "", "%s+")
  local choices = {}
  if #words == 1 then
    choices = vim.tbl_keys(subcommands)
  elseif #words == 2 and argument_choices[words[1]] then
    local answered, found = pcall(argument_choices[words[1]])
    choices = answered and found or {}
  end
  table.sort(choices)
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

local function run(call)
  local name, rest = call.args:match("^(%S*)%s*(.-)%s*$")
  name = name ~= "" and name or (call.range > 0 and "remember" or "review")
  local subcommand = subcommands[name]
    or task.fail(("there is no command %q; see :help :Superclawd"):format(name))
  subcommand(rest, call)
end

function M.create()
  vim.api.nvim_create_user_command("Superclawd", function(call)
    task.run(run, call)
  end, { nargs = "*", range = true, bang = true, complete = complete, desc = "Memories" })
end

return M
