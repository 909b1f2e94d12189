(function_definition name: (identifier) @name) @definition.function
(function_definition name: (identifier) @name return_type: (_) @type)
(class_definition name: (identifier) @name) @definition.class
(class_definition name: (identifier) @name superclasses: (_) @bases)
(decorated_definition definition: (_ name: (identifier) @name)) @extent @mark.decorated
((decorated_definition (decorator) @mark.property definition: (_ name: (identifier) @name))
 (#match? @mark.property "property\\s*$"))
((decorated_definition (decorator) @mark.provider definition: (_ name: (identifier) @name))
 (#match? @mark.provider "^@[\\w.]*fixture"))

(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable
((assignment
  left: (attribute object: (identifier) @_self attribute: (identifier) @name)
  type: (_)? @type right: (_)? @value) @definition.field
 (#eq? @_self "self"))
(pattern_list (identifier) @name @definition.variable)
(tuple_pattern (identifier) @name @definition.variable)
((assignment left: (pattern_list (identifier) @local) @unpacked right: (_) @value)
 (#not-match? @unpacked "[*]"))

(parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(typed_parameter . (identifier) @parameter type: (_) @type)
(default_parameter name: (identifier) @parameter value: (_) @value)
(typed_default_parameter name: (identifier) @parameter type: (_) @type value: (_) @value)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(for_statement left: (identifier) @local right: (_) @element)
(for_in_clause left: (identifier) @local right: (_) @element)
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @local))
(named_expression name: (identifier) @local value: (_) @value)
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)
(return_statement (_) @return)

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension)
 (generator_expression)] @scope
[(import_statement) (import_from_statement)] @import
(attribute) @access
(keyword_argument name: (identifier) @label)
(string_content) @string
(module (string) @prose)
(block (string) @prose)
(comment) @comment
[(if_statement) (elif_clause) (for_statement) (while_statement) (except_clause) (case_clause)
 (conditional_expression) (boolean_operator) (for_in_clause) (if_clause)] @branch
