-- Drives `lman lsp` from a real editor. With `lman` on the PATH:
--   nvim --headless -u tooling/editors/neovim.lua -l tests/neovim/editing.lua

local folder = vim.fn.tempname() .. " équipe"

---@param what string
---@param condition fun(): any
local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "timed out waiting for " .. what)
end

local function expect(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true)
end

local function open(name)
  vim.cmd.edit(vim.fn.fnameescape(folder .. "/" .. name))
  wait("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
end

local function diagnostics(count)
  wait(count .. " diagnostics", function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

assert(vim.system({ "lman", "new", folder }):wait().code == 0)
vim.fn.writefile({ "(define (twice n) (+ n n))\r" }, folder .. "/part.lm")
vim.fn.writefile({ "(import part)", "(define (main n)", '(cons "😀" (twice nn)))' }, folder .. "/bot.lm")
vim.fn.writefile({ "top: jmp  tpo" }, folder .. "/ghost.gasm")
vim.fn.writefile({ "let a = ;", "console.log(b);" }, folder .. "/script.js")

open("bot.lm")
local found = diagnostics(1)[1]
expect(lines()[found.lnum + 1]:sub(found.col + 1, found.end_col), "nn")
vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.lnum, found.end_col, { "(revers n)" })
wait("the new diagnostic", function()
  return (vim.diagnostic.get(0)[1] or found).message:find("revers")
end)

vim.api.nvim_win_set_cursor(0, { 3, found.col + 4 })
local position = vim.lsp.util.make_position_params(0, "utf-16")
local items = vim.tbl_values(vim.lsp.buf_request_sync(0, "textDocument/completion", position, 60000))[1].result
local item = vim.iter(items):find(function(candidate)
  return candidate.label == "reverse"
end)
local bot = vim.api.nvim_get_current_buf()
vim.lsp.util.apply_text_edits({ item.textEdit, unpack(item.additionalTextEdits) }, bot, "utf-16")
diagnostics(0)

vim.lsp.buf.format({ timeout_ms = 60000 })
expect(lines(), { "(import list part)", "(define (main n)", '  (cons "😀" (twice (reverse n))))' })

vim.fn.search("twice")
vim.lsp.buf.definition()
wait("the definition", function()
  return vim.fn.expand("%:t") == "part.lm"
end)
expect(vim.fn.expand("<cword>"), "twice")
wait("a hint", function()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 1
end)
expect(vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.label, "4 cycles")

vim.lsp.buf.rename("double")
wait("the new name", function()
  return lines(bot)[3]:find("(double (", 1, true)
end)
expect(lines(), { "(define (double n) (+ n n))" })

open("ghost.gasm")
expect(diagnostics(1)[1].message, "unknown name `tpo`\nhint: did you mean `top`?")
vim.lsp.buf.format({ timeout_ms = 60000 })
expect(lines(), { "top: jmp tpo" })

open("script.js")
diagnostics(2)
print("Editing in Neovim works.\n")
