-- Memory for a codebase. See :help superclawd
local M = {}

local HIGHLIGHTS = {
  SuperclawdMemory = "DiagnosticInfo",
  SuperclawdStale = "DiagnosticWarn",
  SuperclawdLens = "LspCodeLens",
  SuperclawdDetail = "Comment",
  SuperclawdGroup = "Directory",
}

local function link_highlights()
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("superclawd needs Neovim 0.11 or later", vim.log.levels.ERROR)
  end
  require("superclawd.config").set(options)
  link_highlights()
  require("superclawd.commands").create()
  require("superclawd.events").listen(link_highlights)
end

--- For a status line, such as "◆ 42 memories · 3 to review".
function M.status()
  return require("superclawd.status").text()
end

return M
