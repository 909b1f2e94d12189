; What JavaScript and TypeScript share. Parameters and classes differ, and have their own files.

(function_declaration name: (identifier) @name) @definition.function
(generator_function_declaration name: (identifier) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(class_declaration name: (_) @name (class_heritage) @bases)
(method_definition name: [(property_identifier) (private_property_identifier)] @name)
  @definition.method
(method_definition "get" @mark.property name: (_) @name)
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)] @body)
  @definition.function
(variable_declarator name: (identifier) @name value: (class) @body) @definition.class
(variable_declarator name: (identifier) @name value: (class (class_heritage) @bases))
(program (_ (variable_declarator name: (identifier) @name value: (object) @body)))
(export_statement (_ (variable_declarator name: (identifier) @name value: (object) @body)))
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @body)
  @definition.method
((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function) (function_expression)] @body) @definition.method
 (#eq? @_prototype "prototype"))
((assignment_expression
  left: (member_expression object: (_) @mark.exported property: (_) @name)
  right: [(arrow_function) (function_expression)] @body) @definition.function
 (#match? @mark.exported "^(module\\.)?exports$"))
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value)
  @definition.field
((variable_declarator name: (identifier) @name value: (_) @value) @definition.variable
 (#not-match? @value "^(await\\s+)?(require|import)\\s*\\([^()]*\\)(\\.\\w+)?$"))
(variable_declarator name: (identifier) @name !value) @definition.variable

(export_statement declaration: (_ name: (_) @name)) @mark.exported @extent
(export_statement declaration: (_ (variable_declarator name: (identifier) @name))) @mark.exported
(export_statement "default" @mark.default declaration: (_ name: (_) @name))
(export_statement value: (_) @export)
(export_statement (export_clause (export_specifier name: (_) @export alias: (_) @as)) !source)
(export_statement (export_clause (export_specifier name: (_) @export @as !alias)) !source)
((assignment_expression left: (member_expression) @_exports right: [(identifier) (member_expression)] @export)
 (#eq? @_exports "module.exports"))
((assignment_expression
  left: (member_expression) @mark.default
  right: [(function_expression name: (_) @name) (class name: (_) @name)] @definition.function)
 (#eq? @mark.default "module.exports"))
((assignment_expression
  left: (member_expression) @_exports
  right: (object [(shorthand_property_identifier) @export @as (pair key: (_) @as value: (identifier) @export)]))
 (#eq? @_exports "module.exports"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @as) right: (identifier) @export)
 (#match? @_exports "^(module\\.)?exports$"))

(import_statement) @import
(export_statement source: (_)) @reexport
((variable_declarator value: (_) @_value) @import
 (#match? @_value "^(await\\s+)?(require|import)\\s*\\([^()]*\\)(\\.\\w+)?$"))
((call_expression function: (_) @_callee arguments: (arguments . (string))) @import
 (#match? @_callee "^(require|import)$"))

(arrow_function parameter: (identifier) @parameter)
(catch_clause parameter: (identifier) @local)
(for_in_statement left: (identifier) @local right: (_) @element)
((variable_declarator
  name: (object_pattern (shorthand_property_identifier_pattern) @local @destructured) value: (_) @value)
 (#not-match? @value "^(await\\s+)?(require|import)\\s*\\([^()]*\\)(\\.\\w+)?$"))
(array_pattern (identifier) @local)
(rest_pattern (identifier) @local)
(return_statement (_) @return)
(shorthand_property_identifier_pattern) @key
(pair_pattern key: (property_identifier) @key)
(pair key: (property_identifier) @key)

[(arrow_function) (function_expression) (generator_function) (statement_block) (for_statement)
 (for_in_statement) (catch_clause)] @scope
(object) @scope.members
(member_expression) @access
(string_fragment) @string
(regex_pattern) @string
(comment) @comment
(statement_identifier) @label
[(if_statement) (for_statement) (for_in_statement) (while_statement) (do_statement) (switch_case)
 (catch_clause) (ternary_expression) "&&" "||" "??"] @branch
