(function_declaration name: (_) @name result: (_)? @type) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @owner
    (generic_type type: (_) @owner)
    (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name result: (_)? @type) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.class
(type_spec name: (_) @name
  type: (struct_type (field_declaration_list (field_declaration !name type: (_) @bases))))
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name type: (interface_type (type_elem . (_) @bases .)))
(type_spec name: (_) @name) @definition.class
(type_alias name: (_) @name type: (_) @type) @definition.type
(method_elem name: (_) @name result: (_)? @type) @definition.method
(field_declaration name: (_) @name type: (_) @type) @definition.field
(var_spec name: (_) @name type: (_)? @type value: (_)? @value) @definition.variable
(const_spec name: (identifier) @name) @definition.variable

(parameter_declaration name: (identifier) @parameter type: (_) @type)
(function_declaration
  type_parameters: (type_parameter_list (type_parameter_declaration name: (identifier) @local)))
(variadic_parameter_declaration name: (_) @parameter)
(short_var_declaration left: (expression_list . (identifier) @local .) right: (expression_list . (_) @value))
((short_var_declaration left: (expression_list (identifier) @local) @unpacked right: (expression_list . (_) @value .))
 (#match? @unpacked ","))
(short_var_declaration left: (expression_list . (identifier) @local . (_)) right: (expression_list . (_) @value . (_)))
(short_var_declaration left: (expression_list (_) . (identifier) @local) right: (expression_list . (_) . (_)))
(range_clause left: (expression_list . (identifier) @local))
(range_clause left: (expression_list (_) . (identifier) @local) right: (_) @element)
(type_switch_statement alias: (expression_list (identifier) @local))
(type_switch_statement alias: (expression_list (identifier) @local)
  (type_case . type: (_) @type . (statement_list) @within))

[(block) (func_literal) (function_type) (if_statement) (for_statement) (expression_case)
 (type_switch_statement) (type_case) (default_case) (communication_case)] @scope
(import_spec) @import
[(selector_expression) (qualified_type)] @access
(keyed_element . (literal_element (identifier) @key))
[(interpreted_string_literal_content) (raw_string_literal_content)] @string
(comment) @comment
(package_clause (_) @label)
[(if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"] @branch
