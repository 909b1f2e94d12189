(class_declaration name: (_) @name) @definition.class
(trait_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(class_declaration name: (_) @name [(base_clause) (class_interface_clause)] @bases)
(enum_declaration name: (_) @name (class_interface_clause) @bases)
(interface_declaration name: (_) @name (base_clause) @bases)
(anonymous_class body: (_) @name @mark.anonymous @definition.class)
(anonymous_class [(base_clause) (class_interface_clause)] @bases body: (_) @name)
(use_declaration [(name) (qualified_name)] @conforms)
(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(method_declaration name: (_) @name return_type: (_)? @type) @definition.method
(method_declaration attributes: (_) @mark.decorated name: (_) @name)
((method_declaration (visibility_modifier) @mark.private name: (_) @name) (#eq? @mark.private "private"))
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @definition.field
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @definition.field
(const_declaration (const_element . (name) @name)) @definition.variable
(enum_case name: (_) @name) @definition.field

(simple_parameter type: (_)? @type name: (_) @parameter)
(property_promotion_parameter type: (_)? @type name: (_) @parameter)
(variadic_parameter name: (_) @parameter)
(assignment_expression left: (variable_name) @local right: (_) @value)
(foreach_statement (_) . [(variable_name) @local (pair (variable_name) @local) (by_ref (variable_name) @local)])
(list_literal (variable_name) @local)
(catch_clause type: (_) @type name: (_) @local)
(return_statement (_) @return)

[(anonymous_function) (arrow_function)] @scope
(namespace_definition name: (_) @package)
(namespace_definition name: (_) @comment)
(namespace_use_declaration) @import
[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
(member_access_expression object: (_) @receiver name: (name) @member)
(member_call_expression object: (_) @receiver name: (name) @member)
(nullsafe_member_access_expression object: (_) @receiver name: (name) @member)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @member)
(scoped_call_expression scope: (_) @receiver name: (name) @member)
[(scoped_property_access_expression) (class_constant_access_expression)] @access
(qualified_name (namespace_name) @receiver (name) @member)
(argument name: (_) @label)
[(string_content) (nowdoc_string) (text)] @string
(comment) @comment
[(if_statement) (else_if_clause) (for_statement) (foreach_statement) (while_statement) (do_statement)
 (case_statement) (match_conditional_expression) (catch_clause) (conditional_expression) "&&" "||" "??"] @branch
