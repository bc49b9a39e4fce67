-- For Neovim 0.11 or later. Copy this into init.lua.

vim.filetype.add({ extension = { lm = "lambdaman", gasm = "gasm" } })
vim.lsp.config("lman", {
  cmd = { "lman", "lsp" },
  filetypes = { "lambdaman", "gasm", "javascript" },
  -- JavaScript is a bot only within a project.
  ---@param buffer integer
  ---@param start fun(root: string?)
  root_dir = function(buffer, start)
    local root = vim.fs.root(buffer, "lman.toml")
    if root or vim.bo[buffer].filetype ~= "javascript" then
      start(root)
    end
  end,
})
vim.lsp.enable("lman")
vim.lsp.inlay_hint.enable()
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "lambdaman", "gasm" },
  command = "setlocal commentstring=;\\ %s",
})
vim.api.nvim_create_autocmd("FileType", { pattern = "lambdaman", command = "setlocal lisp" })
