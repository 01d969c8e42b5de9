-- The options that `setup` takes.
local M = {}

local defaults = {
  cmd = { "superclawd-ls" },
  signs = true,
  lenses = true,
  hover = true,
  diagnostics = true,
  code_actions = true,
  filter = function(_)
    return true
  end,
}

M.options = defaults

function M.set(options)
  vim.validate("options", options, "table", true)
  for name, value in pairs(options or {}) do
    if defaults[name] == nil then
      error(("superclawd: there is no option %q"):format(name), 0)
    end
    vim.validate(name, value, type(defaults[name]))
  end
  M.options = vim.tbl_extend("force", defaults, options or {})
end

return M
