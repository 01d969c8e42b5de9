-- Fitting text to the screen.
local M = {}

--- Cut it to this many columns, with an ellipsis.
function M.shortened(text, width)
  if vim.api.nvim_strwidth(text) <= width then
    return text
  end
  return vim.trim(vim.fn.printf("%.*S", math.max(1, width - 1), text)) .. "…"
end

--- The columns that a message may take before Neovim waits for Enter.
function M.message_width()
  return math.max(0, vim.o.cmdheight - 1) * vim.o.columns + vim.v.echospace
end

return M
