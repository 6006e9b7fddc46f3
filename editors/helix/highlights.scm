(comment) @comment
(string) @string
(number) @constant.numeric
(variable) @variable
(param) @constant
(operator) @operator
(punctuation) @punctuation
(name) @function

((name) @keyword
  (#match? @keyword "^(if|and|or|not|in|for|from|subset|message|help|at|expect|input|relation|action|param|type|use|export|invariant|test|extend|replace|error|warning|note)$"))
