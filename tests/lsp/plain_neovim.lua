-- Drives Neovim's own client, with no plugin, and prints what a person would see as JSON.
local given = vim.json.decode(arg[1])
local seen = {}

local function wait_for(what, look)
  local found
  local function is_there()
    found = look()
    return found ~= nil
  end
  assert(vim.wait(60000, is_there, 20), "never saw " .. what)
  return found
end

local function diagnostics(number)
  local all = vim.diagnostic.get(0)
  if #all ~= number then
    return nil
  end
  return vim.tbl_map(function(each)
    return { each.lnum + 1, vim.diagnostic.severity[each.severity], each.message }
  end, all)
end

local function drawn_text()
  local texts = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    for _, chunks in ipairs(mark[4].virt_lines or { mark[4].virt_text }) do
      for _, chunk in ipairs(chunks) do
        table.insert(texts, chunk[1])
      end
    end
  end
  return table.concat(texts, "\n")
end

-- These lines are all the set-up that the README asks for.
vim.lsp.config("superclawd", { cmd = given.server, root_markers = { ".git" } })
vim.lsp.enable("superclawd")

vim.cmd.edit("src/auth.py")
seen.diagnostics = wait_for("a diagnostic", function()
  return diagnostics(1)
end)

if vim.lsp.codelens.enable then
  vim.lsp.codelens.enable(true)
else
  vim.lsp.codelens.refresh()
end
seen.lenses = wait_for("a lens", function()
  vim.cmd("redraw!")
  return drawn_text():find("◆") and drawn_text() or nil
end)

vim.api.nvim_win_set_cursor(0, { 5, 6 })
vim.lsp.buf.hover()
local float = wait_for("a hover", function()
  return vim.b.lsp_floating_preview
end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, false)

vim.api.nvim_win_set_cursor(0, { 10, 6 })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == "Remember this line"
  end,
})
seen.after_action = wait_for("the new memory", function()
  return diagnostics(2)
end)

io.stdout:write("\n", vim.json.encode(seen))
