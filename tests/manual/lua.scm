(function_declaration name: (identifier) @name) @definition.function
(parameters (identifier) @parameter)
((function_call name: (identifier) @_callee) @import (#eq? @_callee "require"))
(block) @scope
(if_statement) @branch
(string_content) @string
(comment) @comment
