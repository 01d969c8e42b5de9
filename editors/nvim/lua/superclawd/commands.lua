-- The :Superclawd command.
local actions = require("superclawd.actions")
local guard_form = require("superclawd.guard_form")
local marks = require("superclawd.marks")
local pages = require("superclawd.pages")
local recall = require("superclawd.recall")
local review = require("superclawd.review")
local rows = require("superclawd.rows")
local selection = require("superclawd.selection")
local server = require("superclawd.server")
local status = require("superclawd.status")
local task = require("superclawd.task")

local M = {}

local STALE_ROWS = 1000

--- The open memory, or else those on the cursor's line, or else those in the file.
--- For the latter two it also returns that place, as the `anchors` of a request, and whether the
--- cursor is away from them.
local function ids_at_hand()
  if pages.id_of(0) then
    return { pages.id_of(0) }
  end
  local ids, in_file = marks.ids(), marks.ids(true)
  if #in_file == 0 then
    task.fail("there is no memory here")
  end
  if #ids == 0 then
    return in_file, { vim.empty_dict() }, true
  end
  return ids, { { start_line = vim.fn.line(".") } }
end

--- Run an action at a place. Words after the command answer its first question.
local function act(action, place, words)
  place.action, place.answer = action, words ~= "" and words or nil
  actions.run(place)
end

local function switch_profile(name)
  if name == "" then
    return actions.run({ action = "switchProfile" })
  end
  task.notify("profile " .. server.ask("switchProfile", { name = name }).profile)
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
  task.notify(graph.summary)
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
      act("remember", selection.lines(call.line1, call.line2), text)
    else
      act("rememberNote", {}, text)
    end
  end,
  ["remember-file"] = function(text)
    act("remember", selection.file(), text)
  end,
  undo = actions.undo,
  attach = function(id, call)
    local place = selection.lines(call.line1, call.line2)
    place.ids = id ~= "" and { id } or nil
    act("attach", place)
  end,
  guard = function(_, call)
    guard_form.open_for(call)
  end,
  import = function(_, call)
    act(call.bang and "declineImport" or "import", {})
  end,
  learn = function()
    act("learn", {})
  end,
  log = function()
    act("log", {})
  end,
  ["restore-unused"] = function()
    act("restoreUnused", {})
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
    local found = query ~= "" and server.ask("search", { query = query })
      or server.ask("reviewGroup", { group = "stale", limit = STALE_ROWS })
    rows.to_quickfix(uri, found.rows, query ~= "" and "Recall: " .. query or "Stale memories")
  end,
  ["build-graph"] = build_graph,
  sync = function()
    act("sync", {})
  end,
  profile = switch_profile,
  config = configure,
  status = function()
    task.notify(status.describe())
  end,
  restart = server.restart,
}

--- The names of the actions on rows, which only the server knows.
local function action_names()
  return vim.tbl_map(function(action)
    return action.name
  end, server.ask_now("actions"))
end

local function act_on_memory(name, id)
  if id ~= "" then
    return actions.run({ action = name, ids = { id } })
  end
  local uri, ids, anchors, is_away = server.here(), ids_at_hand()
  local found = vim.tbl_filter(function(row)
    return vim.list_contains(row.actions, name)
  end, server.ask("rows", { uri = uri, ids = ids }).rows)
  if #found == 0 then
    task.fail(name .. " does not apply to any memory here")
  end
  local prompt = name .. " which memory?"
  local row
  if is_away then -- even the only one may be off the screen
    row = task.select(found, prompt, rows.label)
  else
    row = rows.choose(found, prompt)
  end
  return row and actions.run_on({ row }, { uri = uri, action = name, anchors = anchors })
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
    local answered, names = pcall(action_names)
    choices = vim.list_extend(vim.tbl_keys(subcommands), answered and names or {})
  elseif #words == 2 and argument_choices[words[1]] then
    local answered, found = pcall(argument_choices[words[1]])
    choices = answered and found or {}
  end
  choices = vim.fn.uniq(vim.fn.sort(choices))
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

local function run(call)
  local name, rest = call.args:match("^(%S*)%s*(.-)%s*$")
  name = name ~= "" and name or (call.range > 0 and "remember" or "review")
  if subcommands[name] then
    subcommands[name](rest, call)
  elseif vim.list_contains(action_names(), name) then
    act_on_memory(name, rest)
  else
    task.fail(("there is no command %q; see :help :Superclawd"):format(name))
  end
end

function M.create()
  vim.api.nvim_create_user_command("Superclawd", function(call)
    task.run(run, call)
  end, { nargs = "*", range = true, bang = true, complete = complete, desc = "Memories" })
end

return M
