(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @body)
  @definition.method
(field_definition property: (_) @name value: (_)? @value) @definition.field
(formal_parameters (identifier) @parameter)
(formal_parameters (assignment_pattern left: (identifier) @parameter right: (_) @value))
(formal_parameters (object_pattern (shorthand_property_identifier_pattern) @parameter))
