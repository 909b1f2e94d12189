(class_declaration name: (_) @name) @definition.class
(class_declaration name: (_) @name superclass: (_) @bases)
(class_declaration name: (_) @name interfaces: (_) @bases)
(record_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name interfaces: (_) @bases)
(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @definition.field))
(enum_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name interfaces: (_) @bases)
(object_creation_expression type: (_) @bases (class_body) @name @mark.anonymous @definition.class)
(interface_declaration name: (_) @name) @definition.interface
(interface_declaration name: (_) @name (extends_interfaces) @bases)
(annotation_type_declaration name: (_) @name) @definition.interface
(method_declaration type: (_) @type name: (_) @name) @definition.method
(method_declaration (modifiers [(annotation) (marker_annotation)] @mark.decorated) name: (_) @name)
(method_declaration (modifiers "private" @mark.private) name: (_) @name)
(field_declaration type: (_) @type declarator: (_ name: (_) @name)) @definition.field
(enum_constant name: (_) @name) @definition.field
(constructor_declaration name: (_) @label)

(formal_parameter type: (_) @type name: (_) @parameter)
((local_variable_declaration type: (_) @type declarator: (_ name: (_) @local)) (#not-eq? @type "var"))
((local_variable_declaration type: (_) @_type declarator: (_ name: (_) @local value: (_) @value))
 (#eq? @_type "var"))
(enhanced_for_statement type: (_) @type name: (_) @local)

[(block) (constructor_declaration) (lambda_expression) (for_statement) (enhanced_for_statement)] @scope
(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration) @import
[(field_access) (scoped_type_identifier) (method_reference)] @access
(method_invocation object: (_) @receiver name: (_) @member)
[(string_fragment) (multiline_string_fragment)] @string
[(line_comment) (block_comment) (package_declaration)] @comment
[(if_statement) (for_statement) (enhanced_for_statement) (while_statement) (do_statement)
 (switch_label) (catch_clause) (ternary_expression) "&&" "||"] @branch
