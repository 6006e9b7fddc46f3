autocmd BufRead,BufNewFile *.skl set filetype=skl
