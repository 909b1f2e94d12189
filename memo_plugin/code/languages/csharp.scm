(class_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(class_declaration name: (_) @name (base_list (_) @bases))
(struct_declaration name: (_) @name (base_list (_) @bases))
(record_declaration name: (_) @name (base_list (_) @bases))
(interface_declaration name: (_) @name (base_list (_) @bases))
(delegate_declaration name: (_) @name) @definition.type
(method_declaration returns: (_) @type name: (_) @name) @definition.method
((method_declaration name: (_) @name parameters: (_ . (parameter (modifier) @mark.extension @mark.static type: [
   (identifier) @owner (predefined_type) @owner (array_type) @owner (tuple_type) @owner
   (nullable_type type: (_) @owner) (generic_name (identifier) @owner) (qualified_name name: (_) @owner)])))
 (#eq? @mark.extension "this"))
(method_declaration (attribute_list) @mark.decorated name: (_) @name)
((method_declaration (modifier) @mark.private name: (_) @name) (#eq? @mark.private "private"))
((method_declaration (modifier) @mark.override name: (_) @name) (#eq? @mark.override "override"))
(local_function_statement type: (_) @type name: (_) @name) @definition.function
(property_declaration type: (_) @type name: (_) @name @mark.property) @definition.method
(event_declaration type: (_) @type name: (_) @name @mark.property) @definition.method
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(event_field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(enum_member_declaration name: (_) @name) @definition.field
(record_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @definition.field))
(class_declaration (parameter_list (parameter type: (_) @type name: (_) @name) @definition.field))
(constructor_declaration name: (_) @label)
(destructor_declaration name: (_) @label)

(parameter type: (_)? @type name: (_) @parameter)
(parameter_list type: (_) @type . name: (_) @parameter)
(implicit_parameter) @parameter
((local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local)))
 (#not-eq? @type "var"))
(local_declaration_statement (variable_declaration type: (implicit_type) (variable_declarator name: (_) @local . (_) @value)))
((using_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local)))
 (#not-eq? @type "var"))
(using_statement (variable_declaration type: (implicit_type) (variable_declarator name: (_) @local . (_) @value)))
((for_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @local)))
 (#not-eq? @type "var"))
(for_statement (variable_declaration type: (implicit_type) (variable_declarator name: (_) @local . (_) @value)))
((foreach_statement type: (_) @type left: (identifier) @local) (#not-eq? @type "var"))
(foreach_statement type: (implicit_type) left: (identifier) @local right: (_) @element)
(declaration_pattern type: (_) @type name: (_) @local)
(declaration_expression type: (_) @type name: (_) @local)
(catch_declaration type: (_) @type name: (_) @local)

[(block) (constructor_declaration) (lambda_expression) (anonymous_method_expression) (for_statement)
 (foreach_statement) (using_statement) (catch_clause) (switch_section) (switch_expression_arm)
 (operator_declaration) (conversion_operator_declaration) (indexer_declaration) (delegate_declaration)] @scope
(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)
(namespace_declaration name: (_) @comment)
(file_scoped_namespace_declaration name: (_) @comment)
((using_directive) @import (#not-match? @import "^global\\s"))
((using_directive) @reexport (#match? @reexport "^global\\s"))
(member_access_expression expression: (_) @receiver name: [(identifier) @member (generic_name (identifier) @member)])
(qualified_name qualifier: (_) @receiver name: [(identifier) @member (generic_name (identifier) @member)])
(conditional_access_expression condition: (_) @receiver
  [(member_binding_expression name: (identifier) @member)
   (invocation_expression function: (member_binding_expression name: (identifier) @member))])
(argument name: (_) @label)
(initializer_expression (assignment_expression left: (identifier) @key))
(with_initializer . (identifier) @key)
(subpattern . (identifier) @key)
[(string_literal_content) (string_content) (raw_string_content)] @string
(comment) @comment
[(if_statement) (for_statement) (foreach_statement) (while_statement) (do_statement) (switch_section)
 (switch_expression_arm) (catch_clause) (conditional_expression) "&&" "||" "??"] @branch
