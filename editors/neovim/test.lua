-- Drives `stride lsp` with Neovim's own client, from release 0.7 on. STRIDE names the command to test.
--   nvim --headless --clean -c 'luafile editors/neovim/test.lua'

local STRIDE = os.getenv('STRIDE') or 'stride'
-- In milliseconds. Only a test that fails waits this long.
local PATIENCE = 120000

local folder = vim.fn.tempname()
local client

local function same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. ' is not ' .. vim.inspect(expected))
end

local function stride(...)
  local output = vim.fn.system({ STRIDE, ... })
  assert(vim.v.shell_error == 0, output)
end

local function line(number)
  return vim.fn.getline(number)
end

local function type_line(number, text)
  vim.api.nvim_buf_set_lines(0, number - 1, number, false, { text })
end

-- Asks about the place just after some text on a line.
local function ask(method, number, before, more)
  local _, column = line(number):find(before, 1, true)
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  params.position = { line = number - 1, character = column }
  local answers = vim.lsp.buf_request_sync(0, 'textDocument/' .. method, vim.tbl_extend('force', params, more or {}), PATIENCE)
  local answer = assert(answers)[client]
  assert(answer.result, vim.inspect(answer))
  return answer.result
end

local function labels(items)
  return vim.tbl_map(function(item) return item.label or item.name end, items)
end

-- Waits until the editor shows these messages, by the lines that they are on.
local function shows(numbers)
  local function shown()
    return vim.tbl_map(function(message) return message.lnum + 1 end, vim.diagnostic.get(0))
  end
  vim.wait(PATIENCE, function() return vim.deep_equal(shown(), numbers) end, 20)
  same(shown(), numbers)
  return vim.diagnostic.get(0)
end

local function open()
  vim.fn.mkdir(folder, 'p')
  vim.api.nvim_set_current_dir(folder)
  stride('new', 'character')
  stride('bake', 'character.stride', '-o', 'hero.glb')
  vim.fn.writefile({ 'rig hero { from: "hero.glb" }', 'path lane { through: [(0, 0), (3, 4)]m }' }, 'cast.stride')
  vim.fn.writefile({ 'use "cast.stride"', 'actor walker {', '  rig: hero', '  follow: lane', '  cycle { clip: Wlak }', '}' }, 'shot.stride')
  vim.cmd('edit shot.stride')
  client = (vim.lsp.start or vim.lsp.start_client)({ name = 'stride', cmd = { STRIDE, 'lsp' }, root_dir = folder })
  vim.lsp.buf_attach_client(0, client)
end

local steps = {
  { 'an error is shown, and its hint mends it', function()
    assert(shows({ 5 })[1].message:find("unknown clip 'Wlak'"))
    local range = { start = { line = 4, character = 0 }, ['end'] = { line = 4, character = 0 } }
    local actions = ask('codeAction', 5, 'W', { range = range, context = { diagnostics = {} } })
    vim.lsp.util.apply_workspace_edit(actions[1].edit, 'utf-16')
    same(line(5), '  cycle { clip: Walk }')
    shows({})
  end },
  { "a half-written line is completed with the rig's clips", function()
    type_line(5, '  cycle { clip: ')
    assert(vim.tbl_contains(labels(ask('completion', 5, 'clip: ')), 'Run'))
    type_line(5, '  cycle { clip: Walk }')
  end },
  { 'a hover measures', function()
    assert(ask('hover', 4, 'la').contents.value:find('5.00 m long', 1, true))
    assert(ask('hover', 5, 'Wa').contents.value:find(' %d%.%d+ m at %d%.%d+ m/s'))
  end },
  { 'a definition is found across a use', function()
    local found = ask('definition', 4, 'la')[1]
    same({ vim.fn.fnamemodify(vim.uri_to_fname(found.uri), ':t'), found.range.start }, { 'cast.stride', { line = 1, character = 5 } })
  end },
  { 'the outline and the formatter see what is not saved', function()
    type_line(3, 'RIG = hero;  expect {}')
    same(labels(ask('documentSymbol', 1, 'use')[1].children), { 'expect', 'cycle' })
    type_line(3, 'RIG = hero')
    vim.lsp.util.apply_text_edits(ask('formatting', 1, 'use', { options = { tabSize = 2, insertSpaces = true } }), vim.fn.bufnr(), 'utf-16')
    same(line(3), '  rig: hero')
  end },
  { 'a rename changes both files', function()
    vim.lsp.util.apply_workspace_edit(ask('rename', 4, 'la', { newName = 'road' }), 'utf-16')
    same(line(4), '  follow: road')
    same(vim.fn.getbufline('cast.stride', 2), { 'path road { through: [(0, 0), (3, 4)]m }' })
  end },
  { "a save brings the solver's warnings", function()
    type_line(1, 'use "cast.stride", path bend { through: [(0, 0), (0, 1), (1, 1)]m, corners: 5m }')
    vim.cmd('silent wall')
    same(shows({ 1 })[1].severity, vim.diagnostic.severity.WARN)
  end },
}

local passed, fault = pcall(function()
  open()
  for _, step in ipairs(steps) do
    step[2]()
    io.stdout:write('ok: ', step[1], '\n')
  end
end)
if not passed then io.stdout:write('failed: ', tostring(fault), '\n') end
vim.cmd(passed and 'qall!' or 'cquit')
