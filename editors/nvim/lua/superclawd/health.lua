-- :checkhealth superclawd
local config = require("superclawd.config")
local server = require("superclawd.server")

local M = {}

function M.check()
  vim.health.start("superclawd")
  if vim.fn.exists(":Superclawd") ~= 2 then
    return vim.health.error("setup has not run", 'Call require("superclawd").setup()')
  elseif server.missing() then
    return vim.health.error(server.missing())
  end
  local answered, state = pcall(server.ask_now, "status")
  if not answered then
    local log = "The server's errors are in " .. vim.lsp.log.get_filename()
    return vim.health.error(state.message or state, { log, "Run `superclawd doctor`" })
  end
  vim.health.ok(("%s, version %s"):format(vim.fn.exepath(config.options.cmd[1]), state.version))
  vim.health.ok(("Profile %s, in %s"):format(state.profile, state.store))
  if state.enabled then
    vim.health.ok(("Memories for %s: %d"):format(state.repository, state.memories))
  else
    vim.health.warn(
      "Switched off for " .. state.repository,
      "superclawd config --repo enabled true"
    )
  end
  if state.model_note then
    vim.health.warn("Search is by keyword only: " .. state.model_note)
  else
    vim.health.ok("Search by meaning, with " .. state.model)
  end
  for _, warning in ipairs(state.warnings) do
    vim.health.warn(warning)
  end
end

return M
