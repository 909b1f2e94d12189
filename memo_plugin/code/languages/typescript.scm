(abstract_class_declaration name: (_) @name) @definition.class
(abstract_class_declaration name: (_) @name (class_heritage) @bases)
(interface_declaration name: (_) @name) @definition.interface
(interface_declaration name: (_) @name (extends_type_clause) @bases)
(type_alias_declaration name: (_) @name value: (_) @type) @definition.type
(enum_declaration name: (_) @name) @definition.type
(internal_module name: (identifier) @name body: (_) @body) @definition.namespace
(function_signature name: (_) @name) @definition.function
(method_signature name: (property_identifier) @name) @definition.method
(abstract_method_signature name: (property_identifier) @name) @definition.method
(property_signature name: (property_identifier) @name type: (_)? @type) @definition.field
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @body)
  @definition.method
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @definition.field
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type)
  @definition.field
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type)
  @definition.field

(function_declaration name: (_) @name return_type: (_) @type)
(method_definition name: (_) @name return_type: (_) @type)
(method_signature name: (_) @name return_type: (_) @type)
(abstract_method_signature name: (_) @name return_type: (_) @type)
(variable_declarator name: (identifier) @name value: (arrow_function return_type: (_) @type))
(variable_declarator name: (identifier) @name type: (_) @type value: (_)? @_value
 (#not-match? @_value "^(async\\s+)?(\\(|function\\b|\\w+\\s*=>)"))
((method_definition (accessibility_modifier) @mark.private name: (_) @name) (#eq? @mark.private "private"))
(class_body (decorator) @mark.decorated . (method_definition name: (_) @name))
(class_declaration (decorator) @mark.decorated name: (_) @name)

(required_parameter pattern: (identifier) @parameter type: (_)? @type value: (_)? @value)
(optional_parameter pattern: (identifier) @parameter type: (_)? @type value: (_)? @value)
(required_parameter pattern: (object_pattern (shorthand_property_identifier_pattern) @parameter))
(type_parameter name: (_) @local)

[(function_type) (constructor_type) (call_signature) (construct_signature)] @scope
(object_type) @scope.members
[(nested_type_identifier) (nested_identifier)] @access
