return {
  cmd = { "skilllog", "lsp" },
  filetypes = { "skl", "markdown", "json", "yaml" },
  root_markers = { "skilllog.toml", ".git" },
  workspace_required = true,
}
