if exists("b:current_syntax")
  finish
endif

syntax match sklRelation /\<\l\w*\ze(/
syntax keyword sklKeyword if and or not for from subset message help at expect
" These are also free as names of relations.
syntax match sklKeyword /\<\%(in\|type\|input\|relation\|action\|param\|use\|export\|invariant\|test\|extend\|replace\|error\|warning\|note\)\>(\@!/
syntax match sklVariable /\<[A-Z_]\w*/
syntax match sklParam /\$\w\+/
syntax match sklNumber /\<\d\+\%(\.\d\+\)\?\%([eE][+-]\?\d\+\)\?/
syntax match sklEscape /\\[pPx]{\|\\.\|{{/ contained
syntax match sklPlaceholder /{[A-Z$]\w*}/ contained
syntax region sklString start=/"/ end=/"\|$/ contains=sklEscape,sklPlaceholder
syntax match sklComment /#.*/ contains=@Spell

highlight default link sklRelation Function
highlight default link sklKeyword Keyword
highlight default link sklVariable Identifier
highlight default link sklParam Constant
highlight default link sklNumber Number
highlight default link sklEscape SpecialChar
highlight default link sklPlaceholder Identifier
highlight default link sklString String
highlight default link sklComment Comment

let b:current_syntax = "skl"
