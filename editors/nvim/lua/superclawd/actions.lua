-- What a person can do to a memory. Each row says which of these apply to it.
local pages = require("superclawd.pages")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local TIERS = { "team", "repo", "agent", "private" }

local function by_id(name, done)
  return function(uri, row)
    server.ask(name, { uri = uri, id = row.id })
    return done
  end
end

local function by_ids(name, done)
  return function(uri, row)
    server.ask(name, { uri = uri, ids = { row.id }, revisions = { [row.id] = row.revision } })
    return done
  end
end

--- Unsaved words on its page are saved first, as they are what is being confirmed.
local function confirm(uri, row, anchors)
  local was_edited = pages.save_edits(row.id)
  server.ask("confirm", { uri = uri, ids = { row.id }, anchors = anchors })
  return was_edited and "saved and confirmed" or "confirmed"
end

local function detach(uri, row, anchors)
  server.ask("detach", { uri = uri, id = row.id, anchors = anchors })
  return "detached"
end

local function resolve(uri, row)
  local _, index = task.select(row.versions, "Keep which text?", function(version)
    return ("%s (%s)"):format(version.text, version.by)
  end)
  if index then
    server.ask("resolve", { uri = uri, id = row.id, take = index > 1 and index - 1 or nil })
    return "resolved"
  end
end

local function move(uri, row)
  local others = vim.tbl_filter(function(tier)
    return tier ~= row.tier
  end, TIERS)
  local tier = task.select(others, "Move to which tier?")
  local agent = tier == "agent" and task.input("Name of the agent that gets it, such as reviewer: ")
    or nil
  if tier and (agent or tier ~= "agent") then
    local notice = server.ask("edit", { uri = uri, id = row.id, tier = tier, agent = agent }).notice
    if notice then
      return task.notify(notice)
    end
    return "moved to " .. tier
  end
end

local function retire(uri, row)
  local reason = task.input(('Why retire "%s"? (optional) '):format(row.title))
  if reason then
    server.ask("retire", { uri = uri, id = row.id, reason = reason })
    return "retired"
  end
end

local function forget(uri, row)
  local warning = server.ask("forgetWarning", { uri = uri, id = row.id }).warning
  local question = ('Forget "%s"? %s'):format(row.title, warning or "This cannot be undone.")
  if task.select({ "Keep", "Forget" }, question) == "Forget" then
    server.ask("forget", { uri = uri, id = row.id, revision = row.revision })
    return "forgotten"
  end
end

M.by_name = {
  confirm = { label = "Confirm: it is still true", run = confirm },
  detach = { label = "Keep without the lost code", run = detach },
  approve = { label = "Approve for sharing", run = by_ids("approve", "approved") },
  decline = { label = "Do not share", run = by_ids("decline", "not shared") },
  resolve = { label = "Resolve the conflict", run = resolve },
  lock = { label = "Lock", run = by_id("lock", "locked") },
  unlock = { label = "Unlock", run = by_id("unlock", "unlocked") },
  restore = { label = "Restore", run = by_id("restore", "restored") },
  move = { label = "Move to another tier", run = move },
  retire = { label = "Retire", run = retire },
  forget = { label = "Forget", run = forget },
}

function M.applies(name, row)
  return vim.list_contains(row.actions, name)
end

--- With `anchors`, a repair leaves the memory's other anchors as they are.
function M.run(name, uri, row, anchors)
  local done = M.by_name[name].run(uri, row, anchors)
  if done then
    task.notify(("%s: %s"):format(done, row.title))
  end
end

--- For a code action, which Neovim would send on without a question or a word of the outcome.
function M.run_offered(name, given)
  if name == "confirm" and #given.ids > 1 then
    server.ask(name, given)
    return task.notify(("confirmed %d memories"):format(#given.ids))
  end
  local found = server.ask("rows", { uri = given.uri, ids = given.ids or { given.id } })
  M.run(name, given.uri, found.rows[1], given.anchors)
end

function M.choose(uri, row)
  local name = task.select(row.actions, row.title, function(action)
    return M.by_name[action].label
  end)
  if name then
    M.run(name, uri, row)
  end
end

local GUARD_ACTIONS = {
  approve = { label = "Approve the guard", done = "approved" },
  decline = { label = "Decline the guard, which removes it", done = "declined" },
  remove = { label = "Remove the guard; its memory stays", done = "removed" },
}

function M.choose_for_guard(uri, guard)
  if #guard.actions == 0 then
    task.fail("this guard lives in a rule file; change it there")
  end
  local name = task.select(guard.actions, guard.summary, function(action)
    return GUARD_ACTIONS[action].label
  end)
  if name == "remove" then
    server.ask("guard", { uri = uri, id = guard.id, remove = true })
  elseif name then
    server.ask(name, { uri = uri, ids = { guard.id } })
  end
  return name and task.notify(("guard %s: %s"):format(GUARD_ACTIONS[name].done, guard.summary))
end

return M
