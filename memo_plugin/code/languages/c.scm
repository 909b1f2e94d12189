; What C and C++ share. A declarator nests: a function that returns a pointer is inside one.

(function_definition type: (_)? @type declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))]) @definition.function
(function_definition (storage_class_specifier "static") @mark.private declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))])
(declaration type: (_)? @type declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator (function_declarator declarator: (identifier) @name))])
  @definition.function @mark.prototype
(preproc_function_def name: (_) @name) @definition.function
(preproc_def name: (_) @name) @definition.variable
(struct_specifier name: (type_identifier) @name body: (_)) @definition.class
(enum_specifier name: (type_identifier) @name body: (_)) @definition.type
(enumerator name: (_) @name) @definition.variable
(type_definition declarator: (type_identifier) @name) @definition.type
(field_declaration type: (_) @type declarator: [
  (field_identifier) @name (pointer_declarator (field_identifier) @name)]) @definition.field
(declaration type: (_) @type declarator: [
  (identifier) @name
  (pointer_declarator (identifier) @name)
  (init_declarator declarator: [(identifier) @name (_ (identifier) @name)])]) @definition.variable

(parameter_declaration type: (_) @type declarator: [(identifier) @parameter (_ (identifier) @parameter)])

[(compound_statement) (for_statement)] @scope
(preproc_include) @import
(field_expression) @access
(field_designator (_) @key)
(string_content) @string
(comment) @comment
[(if_statement) (for_statement) (while_statement) (do_statement) (case_statement)
 (conditional_expression) "&&" "||"] @branch
