(class_declaration name: (type_identifier) @name) @definition.class
(class_declaration name: (type_identifier) @name (inheritance_specifier) @bases)
(protocol_declaration name: (_) @name) @definition.interface
(protocol_declaration name: (_) @name (inheritance_specifier) @bases)
(typealias_declaration (type_identifier) @name "=" . (_) @type) @definition.type
(class_declaration declaration_kind: "extension" name: (_) @subject (inheritance_specifier) @conforms)
(class_declaration declaration_kind: "extension" name: (_) @owner @mark.extension body: (_ [
  (function_declaration "func" . (simple_identifier) @name)
  (init_declaration "init" @name)
  (property_declaration (pattern (simple_identifier) @name))
  (class_declaration name: (type_identifier) @name)
  (typealias_declaration (type_identifier) @name)]))
(class_declaration declaration_kind: "extension" body: (_) @scope)

(function_declaration "func" . (simple_identifier) @name) @definition.function
(function_declaration "func" . (simple_identifier) @name "->" . (_) @type)
(protocol_function_declaration "func" . (simple_identifier) @name) @definition.method
(protocol_function_declaration "func" . (simple_identifier) @name "->" . (_) @type)
(init_declaration "init" @name) @definition.method
(function_declaration (modifiers (attribute) @mark.decorated) "func" . (simple_identifier) @name)
((function_declaration (modifiers (visibility_modifier) @mark.private) "func" . (simple_identifier) @name)
 (#match? @mark.private "private$"))
((function_declaration (modifiers (member_modifier) @mark.override) "func" . (simple_identifier) @name)
 (#eq? @mark.override "override"))

(property_declaration (pattern (simple_identifier) @name) (computed_property) @body @mark.property)
  @definition.function
(property_declaration (pattern (simple_identifier) @name)) @definition.variable
(property_declaration (pattern (simple_identifier) @name) . (type_annotation) @type)
(property_declaration (pattern (simple_identifier) @name) . "=" . (_) @value)
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation) @type) @definition.field
(enum_entry name: (simple_identifier) @name) @definition.field

(parameter (simple_identifier) @parameter . ":"
  [(user_type) (optional_type) (array_type) (dictionary_type) (function_type) (tuple_type)
  (opaque_type) (existential_type) (protocol_composition_type)] @type)
(parameter external_name: (_) @label)
(lambda_parameter (simple_identifier) @parameter)
(for_statement item: (pattern . (simple_identifier) @local .) collection: (_) @element)
(if_statement bound_identifier: (_) @local . "=" . (_) @value)
(guard_statement bound_identifier: (_) @local . "=" . (_) @value)
(while_statement bound_identifier: (_) @local . "=" . (_) @value)
(pattern (pattern (simple_identifier) @local))

[(function_declaration) (function_body) (lambda_literal) (for_statement) (if_statement) (while_statement) (do_statement) (switch_entry)
 (catch_block) (subscript_declaration) (deinit_declaration) (willset_didset_block)] @scope
(import_declaration) @import
(navigation_expression . (_) @receiver suffix: (navigation_suffix (simple_identifier) @member))
(user_type . (type_identifier) @receiver (type_identifier) @member)
(value_argument_label) @label
[(line_str_text) (multi_line_str_text) (raw_str_part) (raw_str_end_part)] @string
[(comment) (multiline_comment)] @comment
[(if_statement) (guard_statement) (for_statement) (while_statement) (repeat_while_statement) (switch_entry)
 (catch_block) (ternary_expression) (conjunction_expression) (disjunction_expression)] @branch
