-- The one language server that serves every file, and requests to it.
local config = require("superclawd.config")
local task = require("superclawd.task")

local M = {}

M.NAME = "superclawd"
M.INSTALL = "Install it with `pipx install .` in a checkout of superclawd-ls"

local START_MS = 60000
local CRASHES_FORGIVEN = 3
local CRASH_WINDOW_SECONDS = 180

local hooks = {}
local client_id
local crashes = {}
local said_missing = false

function M.is_ordinary(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return vim.api.nvim_buf_is_loaded(buf)
    and vim.bo[buf].buftype == ""
    and name ~= ""
    and not name:match("^%a[%w+.-]+://")
    and vim.fn.isdirectory(name) == 0
end

--- Says which repository the user is in.
function M.here()
  if M.is_ordinary(0) then
    return vim.uri_from_bufnr(0)
  end
  return vim.b.superclawd_uri or vim.uri_from_fname(vim.fn.getcwd())
end

function M.client()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  return client and not client:is_stopped() and client or nil
end

function M.missing()
  local program = config.options.cmd[1] or ""
  if vim.fn.executable(program) == 0 then
    return ("%s was not found. %s, then run :Superclawd restart."):format(program, M.INSTALL)
  end
end

local function on_exit(code, signal, id)
  if id ~= client_id or vim.v.exiting ~= vim.NIL then
    return
  end
  client_id = nil
  hooks.stopped()
  if code == 0 and signal ~= 9 and signal ~= 11 and signal ~= 6 then
    return -- the user stopped it
  end
  crashes = vim.tbl_filter(function(at)
    return os.time() - at < CRASH_WINDOW_SECONDS
  end, crashes)
  table.insert(crashes, os.time())
  if #crashes > CRASHES_FORGIVEN then
    task.notify("the server keeps stopping; see :checkhealth superclawd", vim.log.levels.ERROR)
  else
    M.attach_all()
  end
end

local function start()
  local options = config.options
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  -- Most servers count in UTF-16, and Neovim warns when those on one buffer differ.
  capabilities.general.positionEncodings = { "utf-16" }
  client_id = vim.lsp.start({
    name = M.NAME,
    cmd = options.cmd,
    root_dir = vim.fn.getcwd(),
    capabilities = capabilities,
    init_options = {
      notifyChanges = true,
      showsOutcomes = true,
      hover = options.hover,
      codeLens = options.lenses,
      diagnostics = options.diagnostics,
      codeActions = options.code_actions,
    },
    handlers = hooks.handlers,
    commands = hooks.commands,
    on_init = hooks.started,
    on_attach = hooks.attached,
    on_exit = vim.schedule_wrap(on_exit),
  }, { attach = false })
  return M.client()
end

function M.configure(given)
  hooks = given
end

function M.attach(buf)
  if not M.is_ordinary(buf) or not config.options.filter(buf) or #crashes > CRASHES_FORGIVEN then
    return
  end
  local missing = not M.client() and M.missing()
  if not missing then
    local client = M.client() or start()
    return client and vim.lsp.buf_attach_client(buf, client.id)
  elseif not said_missing then
    said_missing = true
    task.notify(missing, vim.log.levels.WARN)
  end
end

function M.attach_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    M.attach(buf)
  end
end

function M.restart()
  local client = M.client()
  client_id, crashes, said_missing = nil, {}, false
  if client then
    for buf in pairs(vim.deepcopy(client.attached_buffers)) do
      vim.lsp.buf_detach_client(buf, client.id)
    end
    client:stop(true)
    hooks.stopped()
  end
  M.attach_all()
end

--- Outside git, the folders that the user has worked in say where a project starts.
function M.add_folder(path)
  local client = M.client()
  if client and client.initialized then
    local added = { { uri = vim.uri_from_fname(path), name = path } }
    client:notify(
      "workspace/didChangeWorkspaceFolders",
      { event = { added = added, removed = {} } }
    )
  end
end

local function ready_client()
  local client = M.client() or (M.missing() and task.fail(M.missing())) or start()
  local settled = client
    and vim.wait(START_MS, function()
      return client.initialized or client:is_stopped()
    end)
  if not settled or client:is_stopped() then
    task.fail("the server did not start; see :checkhealth superclawd")
  end
  return client
end

local function as_person(params)
  return vim.tbl_extend("keep", params or {}, { uri = M.here(), origin = "human" })
end

--- From 0.12, JSON's null arrives as vim.NIL, which is true.
local function without_nulls(value)
  if type(value) == "table" then
    local kept = vim.tbl_map(without_nulls, value)
    -- An empty object must not be sent back as a list.
    return (next(kept) or vim.islist(value)) and kept or vim.empty_dict()
  elseif value ~= vim.NIL then
    return value
  end
end

local function result_of(problem, result)
  if problem then
    task.fail(problem.message, vim.tbl_get(problem, "data", "kind"))
  end
  return without_nulls(result)
end

--- Inside a task: send a request and give its result.
function M.request(method, params, buf)
  local client = ready_client()
  return result_of(task.await(function(done)
    if not client:request(method, params, done, buf) then
      done({ message = "the server has stopped" })
    end
  end))
end

function M.ask(name, params)
  return M.request("superclawd/" .. name, as_person(params))
end

--- Blocks, for `:write` and the like, which must know the outcome before they return.
function M.ask_now(name, params)
  local reply = ready_client():request_sync("superclawd/" .. name, as_person(params), START_MS)
  reply = reply or { err = { message = "the server gave no answer" } }
  return result_of(reply.err, reply.result)
end

return M
