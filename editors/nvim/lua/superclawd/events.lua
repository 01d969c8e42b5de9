-- What happens by itself, when the server or the editor has news.
local actions = require("superclawd.actions")
local diagnostics = require("superclawd.diagnostics")
local guard_form = require("superclawd.guard_form")
local marks = require("superclawd.marks")
local pages = require("superclawd.pages")
local review = require("superclawd.review")
local rows = require("superclawd.rows")
local server = require("superclawd.server")
local status = require("superclawd.status")
local task = require("superclawd.task")
local text = require("superclawd.text")

local M = {}

local LEFT_RELEASE = vim.keycode("<LeftRelease>")
local LEFT_DRAG = vim.keycode("<LeftDrag>")

local function open_lens(command)
  task.run(rows.open_one_of, command.arguments[1].uri, command.arguments[1].ids)
end

local function on_diagnostics(problem, published, context)
  local of_guards
  published.diagnostics, of_guards = diagnostics.split(published.diagnostics)
  vim.lsp.diagnostic.on_publish_diagnostics(problem, published, context)
  -- The server publishes whenever what a file shows has changed.
  local client = server.client()
  for buf in pairs(client and client.attached_buffers or {}) do
    if vim.api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) == published.uri then
      diagnostics.show(buf, of_guards)
      marks.refresh(buf)
    end
  end
end

local function on_change()
  status.refresh()
  review.refresh()
  pages.refresh()
end

--- Neovim itself only passes progress on to plugins.
local function on_progress(_, event)
  local client, progress = server.client(), event.data.params.value
  if client and client.id == event.data.client_id and vim.fn.mode() == "n" then
    local step = progress.message or progress.percentage and progress.percentage .. "%" or "…"
    local line = progress.kind ~= "end" and ("superclawd: %s: %s"):format(progress.title, step)
      or ""
    vim.api.nvim_echo({ { text.shortened(line, vim.v.echospace) } }, false, {})
  end
end

--- The offer comes unasked, and a prompt would swallow what the user is typing.
local function on_question(problem, question, context)
  if vim.tbl_get(question, "actions", 1, "title") ~= "Import" then
    return vim.lsp.handlers["window/showMessageRequest"](problem, question, context)
  end
  task.notify("found rule files; :Superclawd import reads them")
  return vim.NIL
end

--- It comes unasked, so it only names the command that its button would run.
local function on_outcome(_, news)
  local step = news.outcome.buttons[1]
  local command = step and (" (:Superclawd %s)"):format(step.call.action) or ""
  local width = step and text.message_width() - #command or math.huge
  task.notify(text.shortened(news.outcome.message, width) .. command)
end

local function on_start(client)
  client.server_capabilities.codeLensProvider = nil -- or Neovim would draw them a second time
  local namespace = vim.lsp.diagnostic.get_namespace(client.id)
  vim.diagnostic.config({ signs = false, virtual_text = false, virtual_lines = false }, namespace)
end

local function hover_or_keyword()
  local hoverers = vim.lsp.get_clients({ bufnr = 0, method = "textDocument/hover" })
  local has_other = vim.iter(hoverers):any(function(client)
    return client.name ~= server.NAME
  end)
  local has_ours = #marks.ids() > 0 or diagnostics.is_on_this_line()
  return (has_other or has_ours) and "<Cmd>lua vim.lsp.buf.hover()<CR>" or "K"
end

--- Neovim gives K to any server with hovers, which would cost files with no other their manual.
local function share_hover_key(_, buf)
  vim.api.nvim_buf_call(buf, function()
    if vim.fn.maparg("K", "n", false, true).desc == "vim.lsp.buf.hover()" then
      vim.keymap.set("n", "K", hover_or_keyword, { buffer = buf, expr = true, desc = "Hover" })
    end
  end)
end

local function watch_clicks()
  local previous
  vim.on_key(function(key)
    local lens = key == LEFT_RELEASE and previous ~= LEFT_DRAG and marks.lens_under_mouse()
    previous = key
    if lens then
      vim.schedule(function()
        open_lens(lens.command)
      end)
    end
  end, vim.api.nvim_create_namespace("superclawd.clicks"))
end

function M.listen(on_colorscheme)
  server.configure({
    started = on_start,
    attached = share_hover_key,
    stopped = function()
      marks.clear_all()
      diagnostics.clear()
      status.refresh()
    end,
    handlers = {
      ["superclawd/changed"] = on_change,
      ["superclawd/outcome"] = on_outcome,
      ["textDocument/publishDiagnostics"] = on_diagnostics,
      ["window/showMessageRequest"] = on_question,
      ["workspace/codeLens/refresh"] = function()
        return vim.NIL
      end,
    },
    commands = {
      ["superclawd.open"] = open_lens,
      ["superclawd.perform"] = function(command)
        task.run(actions.run, command.arguments[1])
      end,
      ["superclawd.guardSelection"] = function(command)
        task.run(guard_form.open, command.arguments[1])
      end,
      ["superclawd.rememberSelection"] = function(command)
        task.run(
          actions.run,
          vim.tbl_extend("error", command.arguments[1], { action = "remember" })
        )
      end,
    },
  })

  local group = vim.api.nvim_create_augroup("superclawd", {})
  local function on(events, pattern, work)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      callback = function(event)
        work(event.buf, event)
      end,
    })
  end
  -- Later, because plugins that make scratch buffers set 'buftype' after naming them.
  on(
    { "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" },
    "*",
    vim.schedule_wrap(function(buf)
      return vim.api.nvim_buf_is_valid(buf) and server.attach(buf)
    end)
  )
  on("BufUnload", "*", marks.clear)
  on("BufUnload", "*", diagnostics.clear)
  on("BufEnter", "*", status.refresh)
  on({ "BufWinEnter", "WinResized" }, "*", marks.fit_to_windows)
  on({ "BufWritePost", "FileChangedShellPost" }, "*", on_change) -- memories may have gone stale
  on("LspProgress", "*", on_progress)
  on("ColorScheme", "*", on_colorscheme)
  on("DirChanged", "*", function(_, event)
    server.add_folder(event.file)
  end)
  on("BufReadCmd", pages.PATTERN, function(buf)
    task.run(pages.read, buf)
  end)
  on("BufWriteCmd", pages.PATTERN, function(buf)
    task.run(pages.write, buf, vim.v.cmdbang == 1)
  end)
  watch_clicks()
  vim.schedule(server.attach_all)
end

return M
