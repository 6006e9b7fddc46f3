// Only tokens, for highlighting: it accepts a file that is half typed, and the language server reports errors.
module.exports = grammar({
  name: "skl",
  extras: () => [/[\s\uFEFF]/],
  rules: {
    source: ($) => repeat(choice($.comment, $.string, $.number, $.variable, $.param, $.name, $.operator, $.punctuation)),
    comment: () => /#[^\n]*/,
    string: () => /"(\\.|[^"\\\n])*"?/,
    number: () => /[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?/,
    variable: () => /[A-Z_]\w*/,
    param: () => /\$\w*/,
    name: () => /[a-z]\w*/,
    operator: () => /[<>!]=|[-+*\/=<>?]/,
    punctuation: () => /[(){}\[\],.:]/,
  },
});
