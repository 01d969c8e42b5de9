-- The matches of guards, which show as the user's other diagnostics do. Those of memories are
-- kept quiet, as the plugin draws its own signs and lenses for them.
local M = {}

local namespace = vim.api.nvim_create_namespace("superclawd.guards")

local function column_of(buf, position)
  local line = vim.api.nvim_buf_get_lines(buf, position.line, position.line + 1, false)[1] or ""
  return vim.str_byteindex(line, "utf-16", position.character, false)
end

--- Return the server's diagnostics in two lists: of memories, and of guards.
function M.split(published)
  local of_memories, of_guards = {}, {}
  for _, each in ipairs(published) do
    table.insert(each.code == "guard" and of_guards or of_memories, each)
  end
  return of_memories, of_guards
end

function M.show(buf, of_guards)
  local converted = vim.tbl_map(function(each)
    return {
      lnum = each.range.start.line,
      col = column_of(buf, each.range.start),
      end_lnum = each.range["end"].line,
      end_col = column_of(buf, each.range["end"]),
      severity = each.severity,
      message = each.message,
      source = each.source,
      code = each.code,
    }
  end, of_guards)
  vim.diagnostic.set(namespace, buf, converted)
end

function M.is_on_this_line()
  return #vim.diagnostic.get(0, { namespace = namespace, lnum = vim.fn.line(".") - 1 }) > 0
end

--- Without a buffer, in all of them.
function M.clear(buf)
  vim.diagnostic.reset(namespace, buf)
end

return M
