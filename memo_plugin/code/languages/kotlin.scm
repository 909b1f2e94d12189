(class_declaration "interface" (type_identifier) @name) @definition.interface
(class_declaration (type_identifier) @name) @definition.class
(object_declaration (type_identifier) @name) @definition.class
(class_declaration (type_identifier) @name
  (delegation_specifier [(user_type) @bases (constructor_invocation (user_type) @bases) (explicit_delegation (user_type) @bases)]))
(object_declaration (type_identifier) @name
  (delegation_specifier [(user_type) @bases (constructor_invocation (user_type) @bases) (explicit_delegation (user_type) @bases)]))
(object_literal (class_body) @name @mark.anonymous @definition.class)
(object_literal
  (delegation_specifier [(user_type) @bases (constructor_invocation (user_type) @bases) (explicit_delegation (user_type) @bases)])
  (class_body) @name)
(enum_entry (class_body) @scope.members)
(type_alias (type_identifier) @name [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type) @definition.type

(function_declaration (simple_identifier) @name) @definition.function
(function_declaration (simple_identifier) @name (function_value_parameters) . [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type)
(function_declaration
  receiver: (receiver_type [(user_type . (type_identifier) @owner .) (user_type . (type_identifier) @owner . (type_arguments))
    (nullable_type (user_type . (type_identifier) @owner .))]) @mark.extension
  (simple_identifier) @name)
(function_declaration receiver: (_) @owner @mark.extension (simple_identifier) @name)
(function_declaration (modifiers (annotation) @mark.decorated) (simple_identifier) @name)
((function_declaration (modifiers (visibility_modifier) @mark.private) (simple_identifier) @name)
 (#eq? @mark.private "private"))
((function_declaration (modifiers (member_modifier) @mark.override) (simple_identifier) @name)
 (#eq? @mark.override "override"))
(function_body "=" . (_) @return)

(property_declaration (variable_declaration (simple_identifier) @name)) @definition.variable
(property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type))
(property_declaration (variable_declaration (simple_identifier) @name) "=" . (_) @value)
(property_declaration
  receiver: (receiver_type [(user_type . (type_identifier) @owner .) (user_type . (type_identifier) @owner . (type_arguments))
    (nullable_type (user_type . (type_identifier) @owner .))]) @mark.extension
  (variable_declaration (simple_identifier) @name))
(property_declaration receiver: (_) @owner @mark.extension (variable_declaration (simple_identifier) @name))
(class_parameter (binding_pattern_kind) (simple_identifier) @name . [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type) @definition.field
(enum_entry (simple_identifier) @name) @definition.field

(parameter (simple_identifier) @parameter [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type)
(lambda_parameters (variable_declaration (simple_identifier) @parameter (user_type)? @type))
(multi_variable_declaration (variable_declaration (simple_identifier) @local))
(for_statement (variable_declaration (simple_identifier) @local) . (_) @element)
(catch_block (simple_identifier) @local (user_type) @type)

[(function_body) (control_structure_body) (for_statement) (catch_block) (secondary_constructor) (anonymous_initializer)
 (anonymous_function) (getter) (setter)] @scope
(lambda_literal) @scope.open
(package_header (identifier) @package)
(package_header (identifier) @comment)
(import_header) @import
(navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @member))
(directly_assignable_expression . (_) @receiver (navigation_suffix (simple_identifier) @member))
(callable_reference (type_identifier) @receiver (simple_identifier) @member)
(user_type . (type_identifier) @receiver (type_identifier) @member)
(infix_expression . (_) @receiver . (simple_identifier) @member . (_))
(value_argument . (simple_identifier) @label . "=")
(string_content) @string
[(line_comment) (multiline_comment)] @comment
[(if_expression) (for_statement) (while_statement) (do_while_statement) (when_entry) (catch_block)
 "&&" "||" "?:"] @branch
