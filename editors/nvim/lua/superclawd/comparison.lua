-- A proposal beside the lesson that it is about, with keys to approve or decline it.
local actions = require("superclawd.actions")
local pages = require("superclawd.pages")
local server = require("superclawd.server")
local task = require("superclawd.task")

local M = {}

local KEYS = { ["<M-y>"] = "approve", ["<M-d>"] = "decline" }
local BARS = {
  "%#SuperclawdStale# Proposal%*  Alt-y approve  Alt-d decline%<",
  "%#SuperclawdMemory# The lesson that it is about%*%<",
}

--- A page follows the store while it has no edits, so it shows the row as that is now.
local function decide(uri, id, action)
  if not pages.window_of(id) then
    task.fail("the proposal is no longer on the screen")
  end
  actions.run_on(
    server.ask("rows", { uri = uri, ids = { id } }).rows,
    { uri = uri, action = action }
  )
end

--- Open a row's pages. A proposal's get a tab page, which closes once it is decided.
function M.open(uri, row)
  if row.is_proposal then
    vim.cmd.tabedit({ args = { pages.name_for(uri, row.id) }, magic = { file = false } })
  end
  pages.open(uri, unpack(row.pages))
  for index, id in ipairs(row.is_proposal and row.pages or {}) do
    local window = pages.window_of(id)
    local options = vim.wo[window][0]
    options.winbar, options.number, options.relativenumber = BARS[index], false, false
    vim.api.nvim_win_call(window, pages.show_text) -- again, now that its size is settled
    for key, action in pairs(KEYS) do
      vim.keymap.set("n", key, function()
        task.run(decide, uri, row.id, action)
      end, { buffer = vim.api.nvim_win_get_buf(window), desc = action .. " the proposal" })
    end
  end
end

return M
