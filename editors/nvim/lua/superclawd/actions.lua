-- Running the server's actions: it says what to ask and what came of it, and this draws that.
local pages = require("superclawd.pages")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local UNDO = "Undo"

local undo -- the call that takes the last action back

local function answer_to(question, call)
  local prompt = vim.trim(question.prompt .. " " .. question.detail)
  if question.kind == "save" then
    return pages.save_edits(call.ids) and "saved" or ""
  elseif question.kind == "text" then
    local text = task.input(question.prompt:gsub("([^?])$", "%1:") .. " ", question.value)
    return (question.is_optional or vim.trim(text or "") ~= "") and text or nil
  end
  local options = question.options
  if question.kind == "confirm" then
    options = { { label = "Cancel", detail = "" }, options[1] }
  end
  local chosen = task.select(options, prompt, function(option)
    return option.detail == "" and option.label or ("%s (%s)"):format(option.label, option.detail)
  end)
  return chosen and chosen.value
end

function M.conclude(uri, outcome)
  local message = outcome.message
  pages.close(outcome.forgotten)
  pages.close(outcome.settled, { keeps_edits = true })
  pages.open(uri, unpack(outcome.pages))
  undo = nil
  for _, button in ipairs(outcome.buttons) do
    if button.title == UNDO then
      undo, message = button.call, message .. " (:Superclawd undo)"
    end
  end
  if message ~= "" then
    task.notify(message)
  end
  if outcome.opens_walkthrough then
    require("superclawd.walkthrough").open(uri)
  end
end

--- Ask an action's questions, and return its outcome, or nothing if the user backs out.
function M.converse(call)
  local reply = server.ask("act", call)
  while reply.question do
    reply.call.answer = answer_to(reply.question, reply.call)
    if not reply.call.answer then
      return
    end
    reply = server.ask("act", reply.call)
  end
  return reply
end

--- `call` has the params of the request `act`.
function M.run(call)
  call.uri = call.uri or server.here()
  local outcome = M.converse(call)
  return outcome and M.conclude(call.uri, outcome)
end

--- Run it on these rows, as they were shown.
function M.run_on(rows, call)
  call.ids, call.shown = {}, {}
  for index, row in ipairs(rows) do
    call.ids[index], call.shown[row.id] = row.id, row.stamp
  end
  M.run(call)
end

function M.undo()
  M.run(undo or task.fail("there is nothing to undo"))
  undo = nil -- or a second undo would do it again
end

return M
